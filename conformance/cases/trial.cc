#include "conformance/cases/trial.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

constexpr Duration kSlice = 4ms;

}  // namespace

Trial::Trial(Side judged, Subject& subject, Clock& clock, const CaseOptions& options)
    : subject_(subject), options_(options), bench_{judged, clock} {
  const Rule& rule = judged == Side::kTarget ? rules::kStaysUp : rules::kHostAcknowledges;
  stakes_ = {&rule, &rule};
  bench_.log = subject.log;
}

void Trial::Run(const std::function<void(Trial&)>& body) {
  try {
    body(*this);
    CheckPeer(true);
    findings().Exercise(*stakes_.death);
    if (std::ranges::none_of(links_, &Link::open) && !ShowsLife()) {
      CannotTell(*stakes_.death, kEndUnseen);
    }
  } catch (const Over&) {
    // The findings, or the reason for abandoning, say why.
  } catch (const NoVerdict& error) {
    findings().outcome().error = error.what();
  }
  // Closing a connection first would be one more thing done to the peer.
  subject_.Stop();
  findings().set_context("");
  while (!links_.empty()) Retire(links_.front());
  on_tick = on_normal_end = nullptr;
}

void Trial::Retire(Link& link) {
  link.monitor().timeline().Interrupt();  // A walk waits for the timeline's loose ends by itself.
  link.monitor().Finish();
  links_.remove_if([&](const Link& each) { return &each == &link; });
}

reports::Outcome Trial::TakeOutcome() {
  // The metadata that a host was sent describes the case, not the host.
  if (bench_.judged == Side::kHost) findings().outcome().implementation.reset();
  keeps_conversation_ ? bench_.transcript.MoveAllTo(findings().outcome())
                      : bench_.transcript.MoveTo(findings().outcome(), bench_.judged);
  return std::move(findings().outcome());
}

Link& Trial::Start() {
  const TimePoint called = Now();
  std::unique_ptr<Connection> connection = subject_.Start();
  if (const Sight sight = subject_.sight(); sight.clock && judged() == Side::kTarget) {
    const auto start =
        static_cast<std::uint64_t>(sight.running_since.value_or(called).time_since_epoch().count());
    bench_.window = {start, start, subject_.RawClockOffset().count()};
  }
  bench_.began = connected_ = looked_ = clock_read_ = Now();
  return links_.emplace_back(bench_, std::move(connection), links_made_++);
}

Link* Trial::Connect(Duration timeout) {
  std::unique_ptr<Connection> connection = subject_.Connect(timeout);
  if (!connection) return nullptr;
  return &links_.emplace_back(bench_, std::move(connection), links_made_++);
}

void Trial::Stake(Stakes stakes, std::string doing) {
  stakes_ = stakes;
  findings().set_context(std::move(doing));
}

bool Trial::Write(Link& link, ByteView bytes) {
  TimePoint deadline = Watched() + FullPatience();
  while (!bytes.empty() && link.open() && Watched() < deadline) {
    const IoResult result = link.Write(bytes);
    if (result.status == IoStatus::kClosed) break;
    if (result.size == 0) {
      Pump(1ms);
      continue;
    }
    bytes = bytes.subspan(result.size);
    deadline = Watched() + FullPatience();
  }
  return bytes.empty();
}

void Trial::Pump(Duration timeout) {
  constexpr Duration kOrdinaryDelay = 20ms;
  const Duration asked = timeout;
  const TimePoint began = Now();
  // A target's own clock may drift from ours in a long session.
  if (bench_.window && began > clock_read_ + 1s) {
    clock_read_ = began;
    bench_.window->raw_offset = subject_.RawClockOffset().count();
  }
  bool idle = true;
  std::for_each(links_.rbegin(), links_.rend(), [&](Link& link) {
    if (link.open() && link.reading && link.Read(std::exchange(timeout, {}))) idle = false;
  });
  if (on_pump) {
    on_pump();
  } else if (Connection* const streams = subject_.adapter()) {
    std::array<std::uint8_t, 16384> unwanted;  // A program that can't write its output would hang.
    streams->Read(unwanted, {});
  }
  if (timeout > Duration::zero()) bench_.clock.SleepFor(timeout);
  const TimePoint now = Now();
  away_ += std::max<Duration>(now - std::exchange(looked_, now) - asked - kOrdinaryDelay, 0s);
  if (idle && asked > 0s)
    lateness_ += (std::clamp<Duration>(now - began - asked, 0s, kOrdinaryDelay) - lateness_) / 32;
  CheckPeer(idle);
  if (on_tick) on_tick();
}

void Trial::CheckPeer(bool idle) {
  for (Link& link : links_) {
    if (!link.vital) continue;
    Require(!link.monitor().lost(bench_.judged), "its packets could not be told apart");
    if (!link.open()) OnLoss(&link);
  }
  if (idle && subject_.AwaitEnding({})) OnLoss(nullptr);
}

void Trial::OnLoss(const Link* closed) {
  const bool target = bench_.judged == Side::kTarget;
  const Duration after = Now() - connected_;
  // A program that has finished its work closes the connection some time before it ends.
  const Duration grace = target && stakes_.hang_up != nullptr ? 3s : 500ms;
  const std::optional<Ending> ending = subject_.AwaitEnding(Window(grace));
  const std::string expected = "it to carry on";
  if (ending) {
    if (ending->normal && on_normal_end) on_normal_end();
    Require(!ending->normal || (!target && !may_finish), kEndedEarly);
    loss_ = {stakes_.death, *ending, after};
    FailAndEnd(*stakes_.death, {.expected = expected,
                                .actual = "The program " + ending->description + ".",
                                .place = bench_.last_act,
                                .crash = true});
  }
  if (!ShowsLife()) {
    if (stakes_.hang_up != stakes_.death) CannotTell(*stakes_.death, kEndUnseen);
    Require(stakes_.hang_up != nullptr, "it closed the connection, as it may");
    loss_ = {stakes_.hang_up, {false, "closed the connection", false}, after, Symptom::kHangUp};
  } else {
    if (stakes_.hang_up != stakes_.death) findings().Exercise(*stakes_.death);
    if (stakes_.hang_up != nullptr)
      loss_ = {stakes_.hang_up, {false, "closed the connection"}, after, Symptom::kHangUp};
  }
  if (stakes_.hang_up == nullptr) Abandon("it closed the connection, as it may");
  const bool unprovoked = stakes_.hang_up == &rules::kStaysUp;
  FailAndEnd(*stakes_.hang_up,
             {expected, "It closed the connection.",
              closed != nullptr ? closed->last_write() : bench_.last_act,
              unprovoked ? "If it had finished profiling, make it loop until it is stopped." : ""});
}

// For a subject that has not been seen to end. Out of sight, only a connection shows that.
bool Trial::ShowsLife() {
  return subject_.sight().end || subject_.Connect(FullPatience()) != nullptr;
}

bool Trial::WaitFor(const Condition& condition, Duration timeout) {
  const TimePoint deadline = DeadlineAfter(Watched(), timeout);
  // Most waits for a host are for it to read, which wakes nobody.
  Duration slice = judged() == Side::kHost ? kSlice / 32 : kSlice;
  // If this process was held up past the deadline, what came meanwhile still counts.
  for (int last_reads = 16; !condition();) {
    if (Watched() >= deadline && --last_reads == 0) return false;
    Pump(std::clamp(deadline - Watched(), Duration::zero(), slice));
    slice = std::min(kSlice, slice + slice / 2);
  }
  return true;
}

void Trial::Linger(Duration duration) {
  WaitFor([] { return false; }, duration);
}

void Trial::SkipWhatIsOutOfSight() {
  if (!findings().outcome().error.empty()) return;
  const Sight sight = subject_.sight();
  if (judged() == Side::kTarget && !sight.clock) {
    for (const Rule* rule : {&rules::kCaptureClock, &rules::kEventClock, &rules::kRawClock})
      CannotTell(*rule, "its timestamps can't be compared with this machine's clock");
  }
  if (options_.debugged) {
    for (const Rule* rule : {&rules::kCaptureRate, &rules::kAnswersPromptly, &rules::kRunsEnd,
                             &rules::kDeactivation, &rules::kCaptureClock, &rules::kEventClock}) {
      findings().Withdraw(*rule, "time is not judged with --foreground");
    }
  }
  // Only peaks can be read, and an earlier one would hide any growth.
  if (judged() == Side::kHost && !(sight.end && sight.fresh))
    CannotTell(rules::kHostSurvivesGreedy, "the growth of its memory can't be seen");
}

void Trial::CheckThatFramingHolds() {
  on_tick = nullptr;
  for (Link& link : links_) {
    const std::uint64_t packets = link.monitor().packets(bench_.judged);
    const auto whole = [&] {
      return link.monitor().packets(bench_.judged) > packets ||
             !link.monitor().Unfinished(bench_.judged);
    };
    if (!link.vital || WaitFor(whole, Window(500ms))) continue;
    Breach breach = link.monitor().Unfinished(bench_.judged).value_or(Breach{});
    if (breach.hint.empty() && packets > 0) {
      breach.hint =
          "Its length may be wrong, or the packet before may have more bytes than it says.";
    }
    FailAndEnd(bench_.judged == Side::kTarget ? rules::kLength : rules::kHostWellFormed, breach);
  }
}

void Trial::FailAndEnd(const Rule& rule, Breach breach) {
  findings().Fail(rule, std::move(breach));
  Abandon(fmt::format("it breaks {}", rule.id));
}

void Trial::CannotTell(const Rule& rule, const std::string& reason) {
  if (!findings().Failed(rule)) findings().Withdraw(rule, reason);
}

void Trial::Abandon(std::string reason) {
  abandoned_ = std::move(reason);
  throw Over{};
}

}  // namespace pipecheck::conformance
