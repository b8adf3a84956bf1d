// Steps, connections and the end of a walk.

#include "conformance/cases/host_player.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

using namespace rules;

Playback HostPlayer::Run() {
  run_.Run([this](CaseRun&) { PlayAll(); });
  if (const auto& loss = run_.loss()) {
    playback_.lost_after = loss->after;
    playback_.end_unexplained = !loss->ending.known || loss->ending.normal;
    NoteFault(*loss->rule, loss->symptom, scene_);
  }
  NoteFaults();
  playback_.slowest = writer_.slowest();
  return std::move(playback_);
}

void HostPlayer::PlayAll() {
  first_ = &run_.Start();
  first_->vital = false;
  started_ = run_.Now();
  raw_offset_ = run_.subject().RawClockOffset();
  TargetFacts facts{.has_adapter = run_.subject().adapter() != nullptr, .soak = options_.soak};
  if (facts.has_adapter) {
    facts.adapter_features = adapter_.emplace(run_).features();
    ledger_.emplace(findings_, facts.adapter_features);
    adapter_->on_event = [this](const Json& session) {
      if (ToldToCapture()) ledger_->OnReport(session);  // What an idle host prints is up to it.
    };
  }
  walk_ = script_(facts);
  blame_.emplace(walk_);
  playback_.walk = {walk_.program, walk_.order, {}, walk_.budget, {}, walk_.alone};
  run_.on_tick = [this] { Tick(); };
  if (walk_.budget > 0s) writer_.StartBudget(walk_.budget);
  try {
    for (std::size_t next = 0; next < walk_.steps.size();) PlayStep(next);
    Conclude();
  } catch (const OutOfTime&) {
    findings_.outcome().depth = {static_cast<std::uint32_t>(step_),
                                 static_cast<std::uint32_t>(walk_.steps.size())};
    run_.Linger(run_.Window(250ms));
    walk_.cut_short = Cause::kTooSlow;
    playback_.walk.steps.resize(step_);
  }
  Keep();
  if (walk_.cut_short) run_.Abandon(walk_.cut_short);
}

// Plays the step at `next` and those that share its write.
void HostPlayer::PlayStep(std::size_t& next) {
  step_ = next++;
  writer_.BeginStep(step_);
  const Step& step = walk_.steps[step_];
  const auto joins = [&](const Step& other) {
    return step.kind == Step::Kind::kSend && other.kind == Step::Kind::kSend && other.joined &&
           other.connection == step.connection && !walk_.steps[next - 1].unfinished;
  };
  while (next < walk_.steps.size() && joins(walk_.steps[next])) ++next;
  const std::span steps(&step, next - step_);
  playback_.walk.steps.insert(playback_.walk.steps.end(), steps.begin(), steps.end());
  if (step.kind == Step::Kind::kPause) return Pause(step.time, next);
  if (step.kind == Step::Kind::kRequest) return Request(step);

  const auto [entry, is_new] = sessions_.try_emplace(step.connection);
  SessionWithHost& session = entry->second;
  scene_.connection = step.connection;
  if (is_new) Connect(session, step.connection, step.manner);
  const auto excuses = [&](const Step& each) { return FactsOf(each).excuses; };
  if (session.connection != nullptr && std::ranges::any_of(steps, excuses)) Excuse(session);
  if (session.open()) Finish(session);
  if (session.open() || session.turned_away()) Do(session, steps);
  if (step.kind != Step::Kind::kHangUp) return;
  Retire(session);
  sessions_.erase(entry);
}

bool HostPlayer::ToldToCapture() const { return orders_ && orders_->capture; }

const HostBlame::Facts& HostPlayer::FactsOf(const Step& step) const {
  return (*blame_)[&step - walk_.steps.data()];
}

void HostPlayer::Do(SessionWithHost& session, std::span<const Step> steps) {
  const Step& step = steps.front();
  switch (step.kind) {
    case Step::Kind::kSend:
      return Send(session, steps);
    case Step::Kind::kServe:
      return Serve(session, step);
    case Step::Kind::kProbe:
      return Probe(session, step.redeclares && step.joined);
    case Step::Kind::kStall:
    case Step::Kind::kResume:
      return SetStalled(session, step.kind == Step::Kind::kStall);
    case Step::Kind::kHangUp:
      return HangUp(session, step.wait);
    default:
      return;
  }
}

void HostPlayer::Connect(SessionWithHost& session, std::uint32_t number,
                         const std::optional<Manner>& manner) {
  const auto others = static_cast<std::size_t>(
      std::ranges::count_if(sessions_, [](const auto& entry) { return entry.second.open(); }));
  session = {.number = number, .others = others};
  if (others >= most_at_once_) return;
  // A host has 5 s to free what a session held.
  while (!ends_.empty() && ends_.front() + patience_.ForAnswer() < run_.Now()) ends_.pop_front();
  session.recent = ends_.size();
  if (manner) session.target.emplace(*manner, RawNow());
  Dial(session);
}

void HostPlayer::Dial(SessionWithHost& session) {
  session.opened = first_ != nullptr ? started_ : run_.Now();
  session.connection =
      first_ != nullptr ? std::exchange(first_, nullptr) : run_.Connect(patience_.ForAnswer());
  if (session.connection == nullptr) {
    if (session.others >= kSessionsThatMustFit) return Refused(session, "It took no further one.");
    run_.Linger({});  // Reports its death, if that is why.
    Fail(session, kHostAcknowledges, {"the host to take a connection", "It no longer does."});
  }
  numbers_[session.connection->index()] = session.number;
  session.connection->vital = false;
  session.connection->monitor().set_copies_messages(ledger_.has_value());
  session.connection->on_own_packet = [this, &session](const Packet& packet, const Place& place) {
    session.model.OnSent(packet, place);
    families_sent_.insert(FamilyOf(TypeOf(packet)));
    const bool owed = ToldToCapture() && !session.may_drop && !session.large;
    if (ledger_) ledger_->OnSent(packet, place, owed);
  };
  session.connection->on_packet = [this, &session](const Packet& packet, const Place& place) {
    OnCommand(session, packet, place);
  };
}

void HostPlayer::OnCommand(SessionWithHost& session, const Packet& command, const Place& place) {
  session.model.OnCommand(command, place);
  if (!session.target || !session.model.acknowledged()) return;
  try {
    session.target->OnCommand(command, place.length);
  } catch (const std::length_error& error) {
    throw NoVerdict(fmt::format("The program floods the connection: {}.", error.what()));
  }
}

// From now on the host may do what it likes with this connection.
void HostPlayer::Excuse(SessionWithHost& session) {
  if (session.excused) return;
  if (session.target && session.greeted) Await(session, Wait::kEvidence);
  session.excused = true;
  if (session.connection == nullptr) return;
  session.connection->unjudged = [&session](ByteView bytes) {
    if (session.heard.size() < kHeaderSize)
      session.heard.insert(session.heard.end(), bytes.begin(), bytes.end());
  };
  if (!ledger_) return;
  ledger_->Excuse(session.connection->index());
  ledger_->Distrust();
  adapter_->lenient = true;
}

void HostPlayer::HangUp(SessionWithHost& session, Wait wait) {
  if (session.target && !session.stalled) Await(session, wait);
  if (!session.open()) return;
  if (session.connection->reading) session.connection->Read({});
  if (ledger_ && session.stalled) ledger_->Excuse(session.connection->index());
  session.connection->HangUp();
  findings_.set_context("Closed a target's connection.");
}

void HostPlayer::Retire(SessionWithHost& session) {
  if (session.connection == nullptr) return;
  if (ledger_) ledger_->Close(session.connection->index());
  session.connection->HangUp(/*recorded=*/false);
  run_.Retire(*std::exchange(session.connection, nullptr));
  ends_.push_back(run_.Now());
  if (++ended_ % Growth::kSessionsPerSample != 0) return;
  if (const std::optional<Usage> usage = run_.subject().CurrentUsage()) growth_.Add(*usage);
}

void HostPlayer::SetStalled(SessionWithHost& session, bool stalled) {
  if (stalled && session.greeted) Await(session, Wait::kEvidence);
  if (!session.open()) return;
  session.stalled = stalled;
  session.may_drop = true;
  session.connection->reading = !stalled;
  if (stalled) return;
  // All that was queued meanwhile has to come in whole commands.
  const auto whole = [&] {
    return !session.connection->lagged() && !session.connection->monitor().Unfinished(Side::kHost);
  };
  run_.Linger(run_.Window(200ms));
  if (!writer_.AwaitCommands(session, whole))
    Fail(session, kHostKeepsSession, NotInTime("the rest of a command"));
}

void HostPlayer::Pause(Duration time, std::size_t next) {
  // What a host says to a target that is about to leave stays unread, as it did in the recording.
  const bool leaves = next < walk_.steps.size() && walk_.steps[next].kind == Step::Kind::kHangUp;
  const auto found = leaves ? sessions_.find(walk_.steps[next].connection) : sessions_.end();
  if (found != sessions_.end()) {
    SessionWithHost& session = found->second;
    if (session.open() && !session.target && !session.model.acknowledged())
      session.connection->reading = false;
  }
  run_.Linger(time);
}

void HostPlayer::Request(const Step& step) {
  run_.Require(adapter_.has_value(), Cause::kNeedsAdapter);
  const Json request = Json::parse(step.bytes);
  AwaitAll(Wait::kEvidence);
  const Orders orders{request.value("op", "") == "capture",
                      std::chrono::microseconds(request.value("period_us", 0))};
  findings_.set_context(orders.capture ? "Told it to capture." : "Told it to stop.");
  orders_.reset();
  adapter_->Tell(request);
  adapter_->AwaitAnswers(kHostSelectsWhenTold);
  orders_ = orders;
  AwaitAll(step.wait);
}

void HostPlayer::Conclude() {
  const bool recording = IsRecording(walk_);
  for (auto& [number, session] : sessions_) Finish(session);
  if (recording) run_.Linger(100ms);
  AwaitAll(Wait::kEvidence);
  AwaitReports();
  if (recording && !walk_.alone) ServeTheNext();
  run_.Linger(run_.Window(recording ? 100ms : 250ms));  // It may be slow to object.
  if (ended_ >= Growth::kSessionsPerSample) CheckGrowth();
}

void HostPlayer::ServeTheNext() {
  // A host may be meant for one target, and then end.
  run_.may_finish =
      std::ranges::none_of(sessions_, [](const auto& entry) { return entry.second.excused; });
  for (auto& [number, session] : sessions_) {
    if (session.connection != nullptr && session.connection->dropped())
      findings_.Note("The program closed the connection, as it may after what it was sent.");
    Retire(session);
  }
  SessionWithHost& next = ConnectExtra();
  next.greeted = true;
  AwaitAcknowledgement(next);
}

void HostPlayer::CheckGrowth() {
  const RuleList judged{&kHostFreesSessions, &kHostSteadyMemory};
  if (!growth_.CanTell()) {
    for (const Rule* rule : judged) findings_.Skip(*rule, Cause::kProcessUnseen);
    return;
  }
  std::vector<Overdue> leaks;
  for (const TimePoint end = run_.Now() + patience_.Window(5s);; run_.Linger(250ms)) {
    leaks = growth_.Leaks(run_.subject().CurrentUsage().value_or(Usage{}));
    if (leaks.empty() || run_.Now() > end) break;
  }
  findings_.Exercise(kHostFreesSessions);
  if (growth_.CanTellMemory()) {
    findings_.Exercise(kHostSteadyMemory);
  } else {
    findings_.Skip(kHostSteadyMemory, Cause::kEmulated);
  }
  findings_.set_context(fmt::format("{} targets came and went.", ended_));
  for (Overdue& leak : leaks) findings_.Fail(*leak.rule, Symptom::kGrowth, std::move(leak.breach));
}

void HostPlayer::Keep() {
  std::set<const Rule*> kept = blame_->Provoked(playback_.walk.steps.size());
  const auto unless_sent = [&](std::uint32_t family, const Rule& rule, Cause reason) {
    if (!families_sent_.contains(family) && kept.erase(&rule) != 0) findings_.Skip(rule, reason);
  };
  unless_sent(3, kHostCaptures, Cause::kSelectsNothing);
  unless_sent(1, kHostTimeline, Cause::kKeepsTimelineOff);
  for (const Rule* rule : kept) findings_.Exercise(*rule);
}

// After each look at the connections.
void HostPlayer::Tick() {
  NoteFaults();
  if (ledger_ && ledger_->wrong()) FailInReports(*ledger_->wrong());
  for (auto& [number, session] : sessions_) {
    if (session.connection == nullptr || session.excused) continue;
    if (session.connection->monitor().lost(Side::kHost)) run_.Abandon(Cause::kUnframed);
    if (!session.connection->dropped()) {
      AnswerLate(session);
    } else if (session.model.acknowledged() && number != kExtraTarget) {
      Dropped(session);
    }
  }
}

// A target answers within a second, also while the walk is busy with another.
void HostPlayer::AnswerLate(SessionWithHost& session) {
  if (!session.target || session.busy || session.stalled || !session.open()) return;
  if (!session.target->HasCommands()) {
    session.asked.reset();
  } else if (!session.asked) {
    session.asked = run_.Now();
  } else if (run_.Now() > *session.asked + 300ms && session.answers.empty()) {
    std::ranges::move(session.target->Answer(), std::back_inserter(session.answers));
  }
  if (session.answers.empty() || !session.connection->PeerHasRead()) return;
  session.unread = 0;
  Bytes& next = session.answers.front();
  const std::size_t written =
      session.connection->Write(ByteView(next).first(std::min<std::size_t>(next.size(), 2048)))
          .size;
  next.erase(next.begin(), next.begin() + static_cast<std::ptrdiff_t>(written));
  if (next.empty()) session.answers.pop_front();
}

Playback PlayAgainstHost(CaseRun& run, const Script& script, const PlayOptions& options) {
  return HostPlayer(run, script, options).Run();
}

}  // namespace pipecheck::conformance
