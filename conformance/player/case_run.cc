#include "conformance/player/case_run.h"

#include <algorithm>
#include <array>
#include <utility>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

// How often things are looked at.
constexpr Duration kWriteInterval = 1ms;
constexpr Duration kSlice = 4ms;
constexpr Duration kHindranceInterval = 100ms;
constexpr Duration kClockInterval = 1s;

}  // namespace

CaseRun::CaseRun(Side judged, process::Subject& subject, Clock& clock, const CaseOptions& options)
    : subject_(subject), options_(options), state_{judged, clock} {
  const Rule& rule = judged == Side::kTarget ? rules::kStaysUp : rules::kHostAcknowledges;
  loss_rules_ = {&rule, &rule};
  state_.log = subject.log;
}

void CaseRun::JudgeEnd(MonitoredConnection& connection) {
  // A walk waits for the timeline's loose ends by itself.
  connection.monitor().timeline().Interrupt();
  connection.monitor().Finish();
}

void CaseRun::Run(const std::function<void(CaseRun&)>& body) {
  try {
    body(*this);
    CheckPeer(true);
    findings().Exercise(*loss_rules_.death);
    if (!told_to_end && std::ranges::none_of(connections_, &MonitoredConnection::open) &&
        !ShowsLife()) {
      unseen_.emplace_back(loss_rules_.death, Cause::kEndUnseen);
    }
  } catch (const Over&) {
    // The findings, or the reason for abandoning, say why.
  } catch (const process::NoVerdict& error) {
    findings().outcome().error = error.what();
  }
  // Closing a connection first would be one more thing done to the peer.
  subject_.Stop();
  if (subject_.MissedAnEnding() && judged() == Side::kTarget &&
      !std::ranges::all_of(connections_, &MonitoredConnection::open))
    unseen_.emplace_back(loss_rules_.death, Cause::kChildUnseen);
  findings().set_context("");
  // They are not freed yet, as the player's models refer to their monitors.
  for (MonitoredConnection& connection : connections_) {
    connection.HangUp(/*recorded=*/false);
    JudgeEnd(connection);
  }
  on_tick = on_normal_end = nullptr;
}

void CaseRun::Retire(MonitoredConnection& connection) {
  JudgeEnd(connection);
  connections_.remove_if([&](const MonitoredConnection& each) { return &each == &connection; });
}

reports::Outcome CaseRun::TakeOutcome() {
  SkipWhatCannotBeSeen();
  // The metadata that a host was sent describes the case, not the host.
  if (state_.judged == Side::kHost) findings().outcome().implementation.reset();
  keeps_conversation_ ? state_.transcript.MoveAllTo(findings().outcome())
                      : state_.transcript.MoveTo(findings().outcome(), state_.judged);
  return std::move(findings().outcome());
}

MonitoredConnection& CaseRun::Start() {
  const TimePoint called = Now();
  std::unique_ptr<Connection> first = subject_.Start();
  if (const process::Observable observable = subject_.observable();
      observable.clock && judged() == Side::kTarget) {
    const auto start = static_cast<std::uint64_t>(
        observable.running_since.value_or(called).time_since_epoch().count());
    state_.window = {start, start, subject_.RawClockOffset().count()};
  }
  state_.began = connected_ = looked_ = clock_read_ = hindrance_read_ = Now();
  hindrance_ = subject_.TimeWithoutProcessor();
  return connections_.emplace_back(state_, std::move(first), connections_made_++);
}

MonitoredConnection* CaseRun::Connect(Duration timeout) {
  std::unique_ptr<Connection> next = subject_.Connect(timeout);
  if (!next) return nullptr;
  return &connections_.emplace_back(state_, std::move(next), connections_made_++);
}

void CaseRun::SetLossRules(LossRules loss_rules, std::string doing) {
  loss_rules_ = loss_rules;
  findings().set_context(std::move(doing));
}

bool CaseRun::Write(MonitoredConnection& connection, ByteView bytes) {
  TimePoint deadline = Watched() + FullPatience();
  while (!bytes.empty() && connection.open() && !connection.refuses_writes() &&
         Watched() < deadline) {
    const IoResult result = connection.Write(bytes);
    if (connection.refuses_writes()) {
      WaitFor([&] { return connection.over(); }, patience_.ForAnswer());
      break;
    }
    if (result.size == 0) {
      Pump(kWriteInterval);
      continue;
    }
    bytes = bytes.subspan(result.size);
    deadline = Watched() + FullPatience();
  }
  return bytes.empty();
}

void CaseRun::Pump(Duration timeout) {
  const Duration asked = timeout;
  const TimePoint began = Now();
  // A target's own clock may drift from ours in a long session.
  if (state_.window && began > clock_read_ + kClockInterval) {
    clock_read_ = began;
    state_.window->raw_offset = subject_.RawClockOffset().count();
  }
  bool idle = true;
  std::for_each(connections_.rbegin(), connections_.rend(), [&](MonitoredConnection& connection) {
    if (!connection.open() || !connection.reading) return;
    const bool is_first = connection.bytes_read() == 0;
    const bool came = connection.Read(std::exchange(timeout, {}));
    if (!came) return;
    idle = false;
    if (is_first) subject_.FindChildren();
  });
  if (on_pump) {
    on_pump();
  } else if (Connection* const streams = subject_.adapter()) {
    std::array<std::uint8_t, 16384> unwanted;  // A program that can't write its output would hang.
    streams->Read(unwanted, {});
  }
  if (timeout > Duration::zero()) state_.clock.SleepFor(timeout);
  const TimePoint now = Now();
  away_ +=
      std::max<Duration>(now - std::exchange(looked_, now) - asked - tolerance::kOrdinaryDelay, 0s);
  if (idle && asked > 0s)
    lateness_ +=
        (std::clamp<Duration>(now - began - asked, 0s, tolerance::kOrdinaryDelay) - lateness_) / 32;
  if (judged() == Side::kTarget) MeasureHindrance();  // It keeps the target's wake-up delay fresh.
  CheckPeer(idle);
  if (on_tick) on_tick();
}

Duration CaseRun::AwayUntil(TimePoint now) const {
  // No wait since then was longer than a slice.
  return away_ + std::max<Duration>(now - looked_ - kSlice - tolerance::kOrdinaryDelay, 0s);
}

Duration CaseRun::lateness() const {
  return std::max(lateness_, std::min<Duration>(tolerance::kWakeUps * subject_.WakeUpDelay(),
                                                tolerance::kOrdinaryDelay));
}

void CaseRun::MeasureHindrance() {
  const TimePoint now = Now();
  if (now >= hindrance_read_ + kHindranceInterval) {
    const Duration more = subject_.TimeWithoutProcessor() - hindrance_;
    hindrance_ += more;
    // Two threads may wait at the same time.
    hindered_ += std::min(more, now - std::exchange(hindrance_read_, now));
  }
}

TimePoint CaseRun::Unhindered() {
  MeasureHindrance();
  return Now() - std::max(hindered_, away_);
}

void CaseRun::CheckPeer(bool idle) {
  if (told_to_end) return;
  for (MonitoredConnection& connection : connections_) {
    if (!connection.vital) continue;
    Require(!connection.monitor().lost(state_.judged), Cause::kUnframed);
    if (!connection.open()) OnLoss(&connection);
  }
  if (idle && subject_.AwaitEnding({})) OnLoss(nullptr);
}

void CaseRun::OnLoss(const MonitoredConnection* closed) {
  const bool target = state_.judged == Side::kTarget;
  const Duration after = Now() - connected_;
  const Window grace =
      target && loss_rules_.hang_up != nullptr ? tolerance::kExitAfterClose : tolerance::kEnding;
  const std::optional<process::Ending> ending = subject_.AwaitEnding(patience_(grace));
  const std::string expected = "it to keep running";
  if (ending) {
    const bool follows_helpers = ending->normal && on_normal_end;
    if (follows_helpers) on_normal_end();
    Require(!ending->normal || !may_finish, EndedEarly(judged(), options_));
    const bool others_live =
        follows_helpers && !subject_.AwaitEnding(patience_(tolerance::kEnding));
    const Symptom symptom = ending->normal ? Symptom::kExit : Symptom::kCrash;
    loss_ = {loss_rules_.death, *ending, after, symptom, others_live};
    FailAndEnd(*loss_rules_.death, {.expected = expected,
                                    .actual = "The program " + ending->description + ".",
                                    .place = state_.last_act,
                                    .symptom = symptom});
  }
  if (!ShowsLife()) {
    if (loss_rules_.hang_up != loss_rules_.death)
      unseen_.emplace_back(loss_rules_.death, Cause::kEndUnseen);
    Require(loss_rules_.hang_up != nullptr, Cause::kClosedAsItMay);
    loss_ = {loss_rules_.hang_up, {false, "closed the connection", false}, after, Symptom::kHangUp};
  } else {
    if (loss_rules_.hang_up != loss_rules_.death) findings().Exercise(*loss_rules_.death);
    if (loss_rules_.hang_up != nullptr)
      loss_ = {loss_rules_.hang_up, {false, "closed the connection"}, after, Symptom::kHangUp};
  }
  if (loss_rules_.hang_up == nullptr) Abandon(Cause::kClosedAsItMay);
  const bool unprovoked = loss_rules_.hang_up == &rules::kStaysUp;
  FailAndEnd(*loss_rules_.hang_up,
             {expected, "It closed the connection.",
              closed != nullptr ? closed->last_write() : state_.last_act,
              unprovoked ? "If it had finished profiling, make it loop until it is stopped." : "",
              Symptom::kHangUp});
}

// For a subject that has not been seen to end. Where its end can't be seen, only a connection
// shows that it lives.
bool CaseRun::ShowsLife() {
  return subject_.observable().end || subject_.Connect(FullPatience()) != nullptr;
}

bool CaseRun::WaitFor(const Condition& condition, Duration timeout) {
  const TimePoint deadline = DeadlineAfter(Watched(), timeout);
  // Most waits for a host are for it to read, which wakes nobody.
  Duration slice = judged() == Side::kHost ? kSlice / 32 : kSlice;
  // If this process was held up past the deadline, what came meanwhile still counts.
  for (Count last_reads = tolerance::kLastReads; !condition();) {
    if (Watched() >= deadline) --last_reads;
    if (last_reads == 0) return false;
    Pump(std::clamp(deadline - Watched(), Duration::zero(), slice));
    slice = std::min(kSlice, slice + slice / 2);
  }
  return true;
}

void CaseRun::Linger(Duration duration) {
  WaitFor([] { return false; }, duration);
}

void CaseRun::SkipWhatCannotBeSeen() {
  using namespace rules;
  reports::Outcome& outcome = findings().outcome();
  if (!outcome.error.empty()) return;
  const auto cannot_tell = [&](RuleList rules, Cause cause) {
    for (const Rule* rule : rules) CannotTell(rule->id, cause, outcome);
  };
  const process::Observable observable = subject_.observable();
  if (judged() == Side::kTarget && !observable.clock)
    cannot_tell({&kCaptureClock, &kEventClock, &kRawClock}, Cause::kClockUnseen);
  if (options_.debugged) {
    const RuleList timed{&kCaptureRate,  &kAnswersPromptly, &kRunsEnd,    &kDeactivation,
                         &kCaptureClock, &kEventClock,      &kWorkGoesOn, &kRests};
    std::erase_if(outcome.findings, [&](const reports::Finding& finding) {
      return !IsLoss(finding.symptom) && std::ranges::count(timed, finding.rule, &Rule::id) != 0;
    });
    cannot_tell(timed, Cause::kForeground);
  }
  // Only peaks can be read, and an earlier one would hide any growth.
  if (judged() == Side::kHost && !(observable.end && observable.fresh))
    cannot_tell({&kHostSurvivesGreedy}, Cause::kMemoryUnseen);
  // In these, a child that crashes looks like one that drops its target, as it may.
  if (judged() == Side::kHost && subject_.MissedAnEnding()) {
    for (const Rule* rule : {&kHostSurvivesMalformed, &kHostSurvivesGreedy, &kHostSurvivesCutOff,
                             &kHostSurvivesHangUp, &kHostSurvivesSilent, &kHostSurvivesStall}) {
      if (outcome.exercised.contains(std::string(rule->id)))
        cannot_tell({rule}, Cause::kChildUnseen);
    }
  }
  for (const auto& [rule, cause] : unseen_) cannot_tell({rule}, cause);
}

void CaseRun::CheckThatFramingHolds() {
  on_tick = nullptr;
  for (MonitoredConnection& connection : connections_) {
    const std::uint64_t packets = connection.monitor().packets(state_.judged);
    const auto whole = [&] {
      return connection.monitor().packets(state_.judged) > packets ||
             !connection.monitor().Unfinished(state_.judged);
    };
    if (!connection.vital || WaitFor(whole, tolerance::kRestOfPacket)) continue;
    Breach breach = connection.monitor().Unfinished(state_.judged).value_or(Breach{});
    if (breach.hint.empty() && packets > 0) {
      breach.hint =
          "Its length may be wrong, or the packet before may have more bytes than it says.";
    }
    connection.monitor().LoseFraming(state_.judged, std::move(breach));
    Abandon(
        StoppedBy((state_.judged == Side::kTarget ? rules::kLength : rules::kHostWellFormed).id));
  }
}

Breach CaseRun::NotInTime(std::string expected) const {
  return {std::move(expected),
          "That did not happen within " + Describe(patience_.ForAnswer()) + "."};
}

void CaseRun::FailAndEnd(const Rule& rule, Breach breach) {
  findings().Fail(rule, std::move(breach));
  Abandon(StoppedBy(rule.id));
}

void CaseRun::Abandon(Reason reason) {
  abandoned_ = std::move(reason);
  throw Over{};
}

}  // namespace pipecheck::conformance
