#include "conformance/cases/fake_target.h"

#include <algorithm>
#include <utility>

namespace pipecheck::conformance {

FakeTarget::FakeTarget(Trial& trial, Link& link, TargetPlan plan)
    : trial_(trial), link_(link), plan_(std::move(plan)), encoder_(plan_.order) {
  link_.on_packet = [this](const Packet& packet, const Place& place) { OnCommand(packet, place); };
}

FakeTarget::~FakeTarget() {
  link_.on_packet = nullptr;
  link_.vital = false;
}

void FakeTarget::OnCommand(const Packet& command, const Place& place) {
  if (TypeOf(command) == PacketType::kAcknowledgement) acknowledged_ = true;
  if (!acknowledged_) return;
  if (const auto* selection = std::get_if<PeriodicSelection>(&command)) {
    asked_ = *selection;
    asked_at_ = place;
    has_selected_ = has_selected_ || !selection->Stops();
  }
  if (std::holds_alternative<ActivateTimeline>(command)) timeline_asked_ = true;
  if (std::holds_alternative<DeactivateTimeline>(command)) timeline_asked_ = false;
  waiting_bytes_ += place.length;
  if (commands_.size() == kMaxCommands || waiting_bytes_ > 2 * kMaxBodySize) {
    throw NoVerdict(
        "The program floods the connection: over 10,000 commands or 32 MiB wait for an answer.");
  }
  commands_.push_back(command);
}

std::uint64_t FakeTarget::Timestamp() const { return trial_.Now().time_since_epoch().count(); }

Bytes FakeTarget::Encode(const Packet& packet) {
  if (std::holds_alternative<Metadata>(packet))
    return encoder_.Encode(packet, plan_.metadata_layout);
  if (std::holds_alternative<CounterDirectory>(packet))
    return encoder_.Encode(packet, plan_.directory_layout);
  const bool timeline = std::holds_alternative<TimelineDirectory>(packet);
  return encoder_.Encode(packet, timeline ? plan_.timeline_layout : Layout{});
}

void FakeTarget::Send(const Bytes& bytes) {
  if (deliver) return deliver(bytes);
  const auto read = [&] { return !link_.open() || link_.PeerHasRead(); };
  host_reads_ = host_reads_ && trial_.Write(link_, bytes) &&
                trial_.WaitFor(read, trial_.Timeout(Trial::kPatience));
}

void FakeTarget::AwaitAcknowledgement(const Rule& rule) {
  trial_.Demand(rule, "an acknowledgement (0/1)", [&] { return acknowledged_; });
}

void FakeTarget::Handshake(const Rule& rule) {
  trial_.Write(link_, Encode(plan_.metadata));
  AwaitAcknowledgement(rule);
}

void FakeTarget::SendDirectory(const CounterDirectory& directory) {
  plan_.directory = directory;
  selection_.uids = Declared(selection_.uids);
  Send(plan_.directory);
}

TimelineMessages FakeTarget::SendTimeline() {
  const std::uint64_t thread = plan_.timeline.thread_id_size == 8 ? 0x7f12'3456'789a : 0x12345;
  if (!timeline_) timeline_ = SampleTimeline(Timestamp(), thread);
  Send(plan_.timeline);
  Send(*timeline_);
  return *timeline_;
}

std::vector<Uid> FakeTarget::Declared(std::vector<Uid> uids) const {
  const std::vector<Uid> declared = plan_.directory.Uids();
  std::erase_if(uids, [&](Uid uid) { return !std::ranges::binary_search(declared, uid); });
  return AsSet(std::move(uids));
}

std::vector<CounterValue> FakeTarget::Values() {
  std::vector<CounterValue> values;
  for (const Uid uid : capturing() ? selection_.uids : plan_.directory.Uids()) {
    values.push_back({uid, ++values_ * 0x9e3779b1});  // All differ, and half have the top bit.
  }
  return values;
}

PeriodicCapture FakeTarget::SendCapture() {
  PeriodicCapture capture{Timestamp(), Values()};
  Send(capture);
  return capture;
}

std::vector<JobCapture> FakeTarget::SendJobCaptures() {
  std::vector<JobCapture> captures;
  for (const JobPhase phase : {JobPhase::kBefore, JobPhase::kAfter}) {
    captures.push_back({phase, Timestamp(), job_.object_id != 0 ? job_.object_id : 77, Values()});
    Send(captures.back());
  }
  return captures;
}

void FakeTarget::Answer(const Packet& command) {
  if (const auto* selection = std::get_if<PeriodicSelection>(&command)) {
    selection_ = {selection->period, Declared(selection->uids)};
    if (selection_.period > 0us) selection_.period = std::max(selection_.period, 10'000us);
    next_capture_ = trial_.Now() + selection_.period;
    Send(selection_);
  } else if (const auto* job = std::get_if<JobSelection>(&command)) {
    job_ = {job->object_id, Declared(job->uids), job->empty};
    Send(job_);
  } else if (std::holds_alternative<DirectoryRequest>(command)) {
    SendDirectory();
    if (timeline_) Send(plan_.timeline);
  } else if (std::holds_alternative<ActivateTimeline>(command)) {
    if (!std::exchange(timeline_on_, true) && timeline_) SendTimeline();
  } else if (std::holds_alternative<DeactivateTimeline>(command)) {
    timeline_on_ = false;
  }
}

void FakeTarget::Serve(Duration duration) {
  const TimePoint end = trial_.Now() + duration;
  do {
    waiting_bytes_ = 0;
    for (const Packet& command : std::exchange(commands_, {})) Answer(command);
    if (capturing() && !own_captures && trial_.Now() >= next_capture_) {
      next_capture_ = trial_.Now() + selection_.period;
      SendCapture();
    }
    trial_.WaitFor([&] { return !commands_.empty(); }, 4ms);
  } while (trial_.Now() < end);
}

void FakeTarget::ExpectAccepted(const Rule& rule, Duration window) {
  if (!host_reads_) {
    trial_.Linger({});
    trial_.FailAndEnd(rule, {"the host to read it", "It stopped reading.", link_.last_write()});
  }
  trial_.Demand(rule, "the host to read it and carry on", [&] { return link_.PeerHasRead(); });
  trial_.Linger(trial_.Window(window));
}

void FakeTarget::PlaySession(const Rule* rule, const std::string& doing) {
  const auto stage = [&](const Rule& own, const char* own_doing) -> const Rule& {
    const Rule& staked = rule != nullptr ? *rule : own;
    trial_.Stake(staked, rule != nullptr ? doing : own_doing);
    return staked;
  };
  // A host that is slow to object must not have it put down to the next stage.
  const Duration window = rule != nullptr ? 0ms : 250ms;
  if (!acknowledged_) Handshake(stage(rules::kHostAcknowledges, "Sent valid metadata."));

  const Rule& directories = stage(rules::kHostDirectories, "Sent a counter directory.");
  SendDirectory();
  ExpectAccepted(directories, window);

  const Rule& timeline = stage(rules::kHostTimeline, "Sent a timeline directory and messages.");
  SendTimeline();
  ExpectAccepted(timeline, window);

  const Rule& captures = stage(rules::kHostCaptures, "Echoed its selections, and sent captures.");
  Serve(150ms);
  if (capturing()) SendCapture();
  ExpectAccepted(captures, 250ms);
}

void PlayPlainSession(Trial& trial) { FakeTarget(trial, trial.Start()).PlaySession(); }

void StakeVariant(Trial& trial, const Rule& rule, const std::string& doing) {
  using namespace rules;
  trial.Unless({&rule,
                PlayPlainSession,
                {&kHostAcknowledges, &kHostDirectories, &kHostTimeline, &kHostCaptures}});
  trial.Stake(rule, doing);
}

void PlayVariant(Trial& trial, const Rule& rule, const std::string& doing, TargetPlan plan) {
  StakeVariant(trial, rule, doing);
  FakeTarget(trial, trial.Start(), std::move(plan)).PlaySession(&rule, doing);
}

Link& ConnectAgain(Trial& trial, const Rule& rule) {
  Link* const link = trial.Connect(trial.Timeout(Trial::kPatience));
  if (link != nullptr) return *link;
  trial.Linger({});  // Reports its death, if that is why.
  trial.FailAndEnd(rule, {"the host to take another connection", "It no longer listens."});
}

void PlayTwoHandshakes(Trial& trial) {
  FakeTarget first(trial, trial.Start());
  first.Handshake();
  trial.Stake(rules::kHostSeveralTargets, "Connected a second target.");
  FakeTarget(trial, ConnectAgain(trial, rules::kHostSeveralTargets))
      .Handshake(rules::kHostSeveralTargets);
}

}  // namespace pipecheck::conformance
