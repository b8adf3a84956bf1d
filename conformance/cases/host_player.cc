// Steps, connections and the end of a walk.

#include "conformance/cases/host_player.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "conformance/rules/rules.h"
#include "reports/feature_table.h"

namespace pipecheck::conformance {

using namespace rules;

Playing HostPlayer::Run() {
  trial_.Run([this](Trial&) { PlayAll(); });
  if (const auto& loss = trial_.loss()) {
    playing_.lost_after = loss->after;
    playing_.end_unexplained = !loss->ending.known || loss->ending.normal;
    NoteFault(*loss->rule, loss->symptom, scene_);
  }
  NoteFaults();
  playing_.slowest = writer_.slowest();
  return std::move(playing_);
}

void HostPlayer::PlayAll() {
  first_ = &trial_.Start();
  first_->vital = false;
  started_ = trial_.Now();
  raw_offset_ = trial_.subject().RawClockOffset();
  TargetFacts facts{.has_adapter = trial_.subject().adapter() != nullptr, .soak = options_.soak};
  if (facts.has_adapter) {
    facts.adapter_features = adapter_.emplace(trial_).features();
    ledger_.emplace(findings_, facts.adapter_features);
    adapter_->on_event = [this](const Json& line) {
      if (ToldToCapture()) ledger_->OnReport(line);  // What an idle host prints is up to it.
    };
  }
  walk_ = script_(facts);
  blame_.emplace(walk_);
  playing_.walk = {walk_.program, walk_.order, {}, walk_.budget, {}, walk_.alone};
  trial_.on_tick = [this] { Tick(); };
  if (walk_.budget > 0s) writer_.StartBudget(walk_.budget);
  try {
    for (std::size_t next = 0; next < walk_.steps.size();) PlayStep(next);
    Conclude();
  } catch (const OutOfTime&) {
    findings_.Note("The host is slow, so some walks were not played to their end.");
    trial_.Linger(trial_.Window(250ms));
    walk_.cut_short = "the host is too slow to get that far";
    playing_.walk.steps.resize(step_);
  }
  Keep();
  if (!walk_.cut_short.empty()) trial_.Abandon(walk_.cut_short);
}

// Plays the step at `next` and those that share its write.
void HostPlayer::PlayStep(std::size_t& next) {
  step_ = next++;
  writer_.CheckBudget();
  const Step& step = walk_.steps[step_];
  const auto joins = [&](const Step& other) {
    return step.kind == Step::Kind::kSend && other.kind == Step::Kind::kSend && other.joined &&
           other.connection == step.connection && !walk_.steps[next - 1].unfinished;
  };
  while (next < walk_.steps.size() && joins(walk_.steps[next])) ++next;
  const std::span steps(&step, next - step_);
  playing_.walk.steps.insert(playing_.walk.steps.end(), steps.begin(), steps.end());
  if (step.kind == Step::Kind::kPause) return Pause(step.time, next);
  if (step.kind == Step::Kind::kRequest) return Request(step);

  const auto [entry, is_new] = lines_.try_emplace(step.connection);
  HostLine& line = entry->second;
  scene_.connection = step.connection;
  if (is_new) Connect(line, step.connection, step.manner);
  const auto excuses = [&](const Step& each) { return FactsOf(each).excuses; };
  if (line.link != nullptr && std::ranges::any_of(steps, excuses)) Excuse(line);
  if (line.open()) Finish(line);
  if (line.open() || line.turned_away()) Do(line, steps);
  if (step.kind != Step::Kind::kHangUp) return;
  Retire(line);
  lines_.erase(entry);
}

bool HostPlayer::ToldToCapture() const { return orders_ && orders_->capture; }

const HostBlame::Facts& HostPlayer::FactsOf(const Step& step) const {
  return (*blame_)[&step - walk_.steps.data()];
}

void HostPlayer::Do(HostLine& line, std::span<const Step> steps) {
  const Step& step = steps.front();
  switch (step.kind) {
    case Step::Kind::kSend:
      return Send(line, steps);
    case Step::Kind::kServe:
      return Serve(line, step);
    case Step::Kind::kProbe:
      return Probe(line, step.redeclares && step.joined);
    case Step::Kind::kStall:
    case Step::Kind::kResume:
      return SetStalled(line, step.kind == Step::Kind::kStall);
    case Step::Kind::kHangUp:
      return HangUp(line, step.wait);
    default:
      return;
  }
}

void HostPlayer::Connect(HostLine& line, std::uint32_t number,
                         const std::optional<Manner>& manner) {
  const auto others = static_cast<std::size_t>(
      std::ranges::count_if(lines_, [](const auto& entry) { return entry.second.open(); }));
  line = {.number = number, .others = others};
  if (others >= most_at_once_) return;
  // A host has 5 s to free what a session held.
  while (!ends_.empty() && ends_.front() + patience_.ForAnswer() < trial_.Now()) ends_.pop_front();
  line.recent = ends_.size();
  if (manner) line.target.emplace(*manner, RawNow());
  Dial(line);
}

void HostPlayer::Dial(HostLine& line) {
  line.opened = first_ != nullptr ? started_ : trial_.Now();
  line.link =
      first_ != nullptr ? std::exchange(first_, nullptr) : trial_.Connect(patience_.ForAnswer());
  if (line.link == nullptr) {
    if (line.others >= kSessionsThatMustFit) return Refused(line, "It took no further one.");
    trial_.Linger({});  // Reports its death, if that is why.
    Fail(line, kHostAcknowledges, {"the host to take a connection", "It no longer does."});
  }
  numbers_[line.link->index()] = line.number;
  line.link->vital = false;
  line.link->monitor().set_copies_messages(ledger_.has_value());
  line.link->on_own_packet = [this, &line](const Packet& packet, const Place& place) {
    line.model.OnSent(packet, place);
    families_sent_.insert(FamilyOf(TypeOf(packet)));
    const bool owed = ToldToCapture() && !line.may_drop && !line.large;
    if (ledger_) ledger_->OnSent(packet, place, owed);
  };
  line.link->on_packet = [this, &line](const Packet& packet, const Place& place) {
    OnCommand(line, packet, place);
  };
}

void HostPlayer::OnCommand(HostLine& line, const Packet& command, const Place& place) {
  line.model.OnCommand(command, place);
  if (!line.target || !line.model.acknowledged()) return;
  try {
    line.target->OnCommand(command, place.length);
  } catch (const std::length_error& error) {
    throw NoVerdict(fmt::format("The program floods the connection: {}.", error.what()));
  }
}

// From now on the host may do what it likes with this connection.
void HostPlayer::Excuse(HostLine& line) {
  if (line.excused) return;
  if (line.target && line.greeted) Await(line, Wait::kEvidence);
  line.excused = true;
  if (line.link == nullptr) return;
  line.link->unjudged = [&line](ByteView bytes) {
    if (line.heard.size() < kHeaderSize)
      line.heard.insert(line.heard.end(), bytes.begin(), bytes.end());
  };
  if (!ledger_) return;
  ledger_->Excuse(line.link->index());
  ledger_->Distrust();
  adapter_->lenient = true;
}

void HostPlayer::HangUp(HostLine& line, Wait wait) {
  if (line.target && !line.stalled) Await(line, wait);
  if (!line.open()) return;
  if (line.link->reading) line.link->Read({});
  if (ledger_ && line.stalled) ledger_->Excuse(line.link->index());
  line.link->HangUp();
  findings_.set_context("Closed a target's connection.");
}

void HostPlayer::Retire(HostLine& line) {
  if (line.link == nullptr) return;
  if (ledger_) ledger_->Close(line.link->index());
  line.link->HangUp(/*recorded=*/false);
  trial_.Retire(*std::exchange(line.link, nullptr));
  ends_.push_back(trial_.Now());
  if (++ended_ % Growth::kSessionsPerSample != 0) return;
  if (const std::optional<Usage> usage = trial_.subject().CurrentUsage()) growth_.Add(*usage);
}

void HostPlayer::SetStalled(HostLine& line, bool stalled) {
  if (stalled && line.greeted) Await(line, Wait::kEvidence);
  if (!line.open()) return;
  line.stalled = stalled;
  line.may_drop = true;
  line.link->reading = !stalled;
  if (stalled) return;
  // All that was queued meanwhile has to come in whole commands.
  const auto whole = [&] {
    return !line.link->lagged() && !line.link->monitor().Unfinished(Side::kHost);
  };
  trial_.Linger(trial_.Window(200ms));
  if (!writer_.AwaitCommands(line, whole))
    Fail(line, kHostKeepsSession, NotInTime("the rest of a command"));
}

void HostPlayer::Pause(Duration time, std::size_t next) {
  // What a host says to a target that is about to leave stays unread, as it did in the recording.
  const bool leaves = next < walk_.steps.size() && walk_.steps[next].kind == Step::Kind::kHangUp;
  const auto found = leaves ? lines_.find(walk_.steps[next].connection) : lines_.end();
  if (found != lines_.end()) {
    HostLine& line = found->second;
    if (line.open() && !line.target && !line.model.acknowledged()) line.link->reading = false;
  }
  trial_.Linger(time);
}

void HostPlayer::Request(const Step& step) {
  trial_.Require(adapter_.has_value(), "it needs an adapter");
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
  for (auto& [number, line] : lines_) Finish(line);
  if (recording) trial_.Linger(100ms);
  AwaitAll(Wait::kEvidence);
  AwaitReports();
  if (recording && !walk_.alone) ServeTheNext();
  trial_.Linger(trial_.Window(recording ? 100ms : 250ms));  // It may be slow to object.
  if (ended_ >= Growth::kSessionsPerSample) CheckGrowth();
}

void HostPlayer::ServeTheNext() {
  // A host may be meant for one target, and then end.
  trial_.may_finish =
      std::ranges::none_of(lines_, [](const auto& entry) { return entry.second.excused; });
  for (auto& [number, line] : lines_) {
    if (line.link != nullptr && line.link->dropped())
      findings_.Note("The program closed the connection, as it may after what it was sent.");
    Retire(line);
  }
  HostLine& next = ConnectExtra();
  next.greeted = true;
  AwaitAcknowledgement(next);
}

void HostPlayer::CheckGrowth() {
  const RuleList judged{&kHostFreesSessions, &kHostSteadyMemory};
  if (!growth_.CanTell()) {
    for (const Rule* rule : judged) findings_.Skip(*rule, "its process can't be seen from here");
    return;
  }
  std::vector<Overdue> leaks;
  for (const TimePoint end = trial_.Now() + patience_.Window(5s);; trial_.Linger(250ms)) {
    leaks = growth_.Leaks(trial_.subject().CurrentUsage().value_or(Usage{}));
    if (leaks.empty() || trial_.Now() > end) break;
  }
  findings_.Exercise(judged);
  findings_.set_context(fmt::format("{} targets came and went.", ended_));
  for (Overdue& leak : leaks) findings_.Fail(*leak.rule, std::move(leak.breach));
}

void HostPlayer::Keep() {
  std::set<const Rule*> kept = blame_->Provoked(playing_.walk.steps.size());
  const auto unless_sent = [&](std::uint32_t family, const Rule& rule, const char* reason) {
    if (!families_sent_.contains(family) && kept.erase(&rule) != 0) findings_.Skip(rule, reason);
  };
  unless_sent(3, kHostCaptures, reports::kSelectsNothing);
  unless_sent(1, kHostTimeline, reports::kKeepsTimelineOff);
  for (const Rule* rule : kept) findings_.Exercise(*rule);
}

// After each look at the connections.
void HostPlayer::Tick() {
  NoteFaults();
  if (ledger_ && ledger_->wrong()) FailInReports(*ledger_->wrong());
  for (auto& [number, line] : lines_) {
    if (line.link == nullptr || line.excused) continue;
    if (line.link->monitor().lost(Side::kHost))
      trial_.Abandon("its packets could not be told apart");
    if (!line.link->dropped()) {
      AnswerLate(line);
    } else if (line.model.acknowledged() && number != kExtraTarget) {
      Dropped(line);
    }
  }
}

// A target answers within a second, also while the walk is busy with another.
void HostPlayer::AnswerLate(HostLine& line) {
  if (!line.target || line.busy || line.stalled || !line.open()) return;
  if (!line.target->HasCommands()) {
    line.asked.reset();
  } else if (!line.asked) {
    line.asked = trial_.Now();
  } else if (trial_.Now() > *line.asked + 300ms && line.answers.empty()) {
    std::ranges::move(line.target->Answer(), std::back_inserter(line.answers));
  }
  if (line.answers.empty() || !line.link->PeerHasRead()) return;
  line.unread = 0;
  Bytes& next = line.answers.front();
  const std::size_t written =
      line.link->Write(ByteView(next).first(std::min<std::size_t>(next.size(), 2048))).size;
  next.erase(next.begin(), next.begin() + static_cast<std::ptrdiff_t>(written));
  if (next.empty()) line.answers.pop_front();
}

Playing PlayAgainstHost(Trial& trial, const Script& script, const PlayOptions& options) {
  return HostPlayer(trial, script, options).Run();
}

}  // namespace pipecheck::conformance
