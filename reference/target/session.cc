#include "reference/target/session.h"

#include <unistd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "reference/target/settings.h"
#include "reference/wire/decoder.h"
#include "reference/wire/loss_report.h"

namespace pipecheck::target {
namespace {

constexpr const char* kStructureLost = "it fell too far behind the timeline's structure";

bool IsOfTimeline(const PacketVersion& entry) {
  return FamilyOf(entry.type) == 1 || entry.type == PacketType::kActivateTimeline ||
         entry.type == PacketType::kDeactivateTimeline;
}

}  // namespace

Session::Session(ProfilerOptions options, std::function<void()> wake_sender)
    : options_(Settle(std::move(options))),
      outbox_(options_),
      counters_(options_, outbox_),
      recorder_(options_, std::move(wake_sender)) {}

void Session::Connect(TimePoint now) {
  if (!machine_.Fire(Trigger::kConnect)) return;
  framer_ = Framer(options_.order);
  reported_malformed_ = false;
  told_captures_ = counters_.flawed();
  SendMetadata(now);
}

void Session::Disconnect() {
  if (!machine_.Fire(Trigger::kDisconnect)) return;
  counters_.Reset();
  recorder_.Abandon();
  outbox_.Clear();
  commands_.clear();
  framer_ = Framer();
  next_directory_.reset();
}

void Session::Receive(ByteView bytes, TimePoint now) {
  if (!connected()) return;
  framer_.Feed(bytes);
  while (const auto frame = framer_.Next()) Queue(*frame);
  if (const auto& refusal = framer_.refusal()) {
    Fail("a command is too long: " + refusal->actual);
    return;
  }
  RunCommands(now);
}

bool Session::IsWatched() const {
  return state() == State::kActive && counters_.answered() &&
         (options_.timeline != TimelineMode::kStartsOff || recorder_.active());
}

bool Session::TakeOutput(Outbox& out, TimePoint now, bool flush) {
  bool whole = false;
  try {
    if (state() == State::kWaitingForAck && now >= next_metadata_) SendMetadata(now);
    if (state() == State::kActive) SendChangedDirectory(now, flush);
    if (recorder_.active() || recorder_.draining()) SendRecords(now);
    ReportSetbacks();
    whole = !recorder_.behind();
  } catch (const std::bad_alloc&) {
    // Each of those keeps what it could not add.
  }
  std::swap(out, outbox_);
  outbox_.Clear();
  RunCommands(now);
  return whole;
}

TimePoint Session::NextDeadline(TimePoint now) const {
  if (outbox_.size() != 0 || recorder_.behind()) return now;
  if (state() == State::kWaitingForAck) return next_metadata_;
  const TimePoint flush = now + (recorder_.active() ? options_.flush_interval : kNever);
  return std::min(flush, next_directory_.value_or(flush));
}

std::vector<Error> Session::TakeErrors() { return std::exchange(errors_, {}); }

void Session::Queue(const Frame& frame) {
  if (!IsKnown(frame.type) || !IsSentBy(frame.type, Side::kHost)) return;
  Defects defects;
  Packet command = Decoder(Side::kHost).Decode(frame, defects);
  if (!std::holds_alternative<RawPacket>(command)) {
    commands_.push_back(std::move(command));
  } else if (!std::exchange(reported_malformed_, true)) {
    errors_.push_back({ErrorKind::kHost, "skipped the host's malformed " + NameOf(frame.type) +
                                             " at byte " + std::to_string(frame.offset)});
  }
}

void Session::RunCommands(TimePoint now) {
  while (!commands_.empty() && outbox_.size() < kReplyBacklog && !recorder_.draining()) {
    const Packet command = std::move(commands_.front());
    commands_.pop_front();
    Run(command, now);
  }
}

void Session::Run(const Packet& command, TimePoint now) {
  const PacketType type = TypeOf(command);
  if (state() != State::kActive && type != PacketType::kAcknowledgement) return;
  switch (type) {
    case PacketType::kAcknowledgement:
      if (!machine_.Fire(Trigger::kAcknowledge)) break;
      counters_.SendDirectory();
      if (options_.timeline == TimelineMode::kStartsOn) ActivateReporting(now);
      break;
    case PacketType::kDirectoryRequest:
      counters_.SendDirectory();
      if (options_.timeline != TimelineMode::kNone) SendTimelineDirectory();
      break;
    case PacketType::kPeriodicSelection:
      counters_.Select(std::get<PeriodicSelection>(command), now);
      break;
    case PacketType::kJobSelection:
      counters_.Select(std::get<JobSelection>(command));
      break;
    case PacketType::kActivateTimeline:
      if (options_.timeline != TimelineMode::kNone && !recorder_.active()) ActivateReporting(now);
      break;
    case PacketType::kDeactivateTimeline:
      if (!recorder_.active()) break;
      recorder_.Deactivate();
      SendRecords(now);
      break;
    default:
      break;
  }
}

void Session::SendMetadata(TimePoint now) {
  Metadata metadata{.max_data_length = options_.max_data_length,
                    .pid = static_cast<std::uint32_t>(getpid()),
                    .info = options_.info,
                    .hardware_version = options_.hardware_version,
                    .software_version = options_.software_version,
                    .process_name = options_.process_name,
                    .versions = FullVersionTable()};
  if (options_.timeline == TimelineMode::kNone) std::erase_if(metadata.versions, IsOfTimeline);
  outbox_.Add(metadata);
  next_metadata_ = now + options_.metadata_interval;
}

void Session::SendTimelineDirectory() {
  const TimelineForm form = options_.timeline_form;
  outbox_.Add(StandardTimelineDirectory(ThreadIdSize(form), form));
}

void Session::ActivateReporting(TimePoint now) {
  SendTimelineDirectory();
  told_records_ = recorder_.dropped();
  drops_counted_ = now;
  recorder_.Activate(outbox_);
}

void Session::SendRecords(TimePoint now) {
  recorder_.Collect(outbox_) ? ReportLosses(now) : Fail(kStructureLost);
}

void Session::ReportLosses(TimePoint now) {
  const WireClock& clock = recorder_.clock();
  const wire::LossReport report{.records = recorder_.dropped() - told_records_,
                                .captures = counters_.flawed() - told_captures_,
                                .from = ToTimestamp(clock.FromProgram(drops_counted_)),
                                .to = ToTimestamp(clock.FromProgram(now))};
  if (!report.empty()) outbox_.Add(wire::ToMessages(report, recorder_.NewGuid()));
  told_records_ += report.records;
  told_captures_ += report.captures;
  drops_counted_ = now;
}

void Session::ReportSetbacks() {
  CounterRegistry& registry = counters_.registry();
  const std::uint64_t setbacks = registry.setbacks();
  if (setbacks == reported_setbacks_) return;
  for (const std::string& name : registry.TakeNamesOfSetbacks()) {
    errors_.push_back({ErrorKind::kBackend,
                       "the running total of counter " + name +
                           " went back, so counts were lost. If its register wraps, set `bits` in "
                           "its spec. If you reset the register, rebase the counter"});
  }
  reported_setbacks_ = setbacks;
}

void Session::SendChangedDirectory(TimePoint now, bool flush) {
  if (counters_.directory_changed()) {
    if (!next_directory_) next_directory_ = now + options_.flush_interval;
    if (!flush && now < *next_directory_) return;
    counters_.SendDirectory();
  }
  next_directory_.reset();
}

void Session::Fail(std::string reason) {
  errors_.push_back({ErrorKind::kHost, "hung up on the host, because " + std::move(reason)});
  Disconnect();
}

}  // namespace pipecheck::target
