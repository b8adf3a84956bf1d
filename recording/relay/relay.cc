#include "recording/relay/relay.h"

#include <bit>

#include "reference/wire/encoder.h"

namespace pipecheck::relay {

void Relay::FromArmnn(ByteView bytes) {
  framer_.Feed(bytes);
  while (const std::optional<Frame> frame = framer_.Next()) OnArmnnPacket(*frame);
}

void Relay::OnArmnnPacket(const Frame& frame) {
  switch (frame.type) {
    case PacketType::kMetadata:
      if (!metadata_.empty()) return;  // It repeats that until it has read the answer.
      metadata_.assign(frame.bytes.begin(), frame.bytes.end());
      return Command(Acknowledgement{});
    case PacketType::kTimelineMessages:
      return OnTimelineMessages(frame);
    case PacketType::kPeriodicCapture:
      return OnCapture(frame);
    case PacketType::kPeriodicSelection:
      if (!host_ || !host_->selected) return;  // It echoes the stop that followed the last host.
      break;
    case PacketType::kCounterDirectory:
      counter_directory_.assign(frame.bytes.begin(), frame.bytes.end());
      break;
    case PacketType::kTimelineDirectory: {
      Defects defects;
      decoder_.Decode(frame, defects);
      timeline_directory_.assign(frame.bytes.begin(), frame.bytes.end());
      break;
    }
    default:
      break;
  }
  if (!IsJoined()) return;
  host_->backlog.Add(frame.bytes, /*of_timeline=*/false);
  if (frame.type == PacketType::kTimelineDirectory) Report({});
}

void Relay::OnTimelineMessages(const Frame& frame) {
  using enum TimelineMemory::Kind;
  constexpr std::size_t kOneLinkedEvent = 64;  // All that Arm NN sends as it unloads a network.
  ++timeline_packets_;
  captures_since_unload_.reset();
  if (frame.body.size() <= kOneLinkedEvent) captures_since_unload_ = 0;
  const TimelineMemory::Kind kind = memory_.Add(frame, decoder_);
  if (!IsJoined() || !host_->timeline_on || kind == kRestOfMissedRun) return;
  // All later inferences need the structure, so that may go somewhat beyond the limit.
  const bool full = kind == kStructure ? backlog() >= max_backlog_ + max_backlog_ / 4 : IsFull();
  if (full) return Drop(&wire::LossReport::packets);
  host_->backlog.Add(frame.bytes, /*of_timeline=*/true);
}

// A runtime that is destroyed unloads its networks, and then waits up to a second for a command. So
// it is sent one that changes nothing, once the counters have had their last sample.
void Relay::HastenShutdown() {
  constexpr unsigned kLastTry = 16;
  if (!captures_since_unload_) return;
  const unsigned captures = ++*captures_since_unload_;
  if (captures > 1 && std::has_single_bit(captures)) Command(Acknowledgement{});
  if (captures == kLastTry) captures_since_unload_.reset();
}

void Relay::OnCapture(const Frame& frame) {
  HastenShutdown();
  if (!IsJoined() || !host_->selected) return;
  if (host_->skips_capture) {
    host_->skips_capture = false;
  } else if (IsFull()) {
    Drop(&wire::LossReport::captures);
  } else {
    host_->backlog.Add(frame.bytes, /*of_timeline=*/false);
  }
}

void Relay::Connect() {
  host_.emplace(Host{});
  host_->joined = metadata_.empty();
}

void Relay::Disconnect() {
  if (host_ && host_->selected) Command(PeriodicSelection{.empty = true});
  host_.reset();
}

void Relay::FromHost(ByteView bytes) {
  if (!host_) return;
  host_->framer.Feed(bytes);
  while (const std::optional<Frame> frame = host_->framer.Next()) OnCommand(*frame);
  if (host_->framer.refusal()) Disconnect();
}

void Relay::OnCommand(const Frame& frame) {
  if (frame.type == PacketType::kAcknowledgement) return OnAcknowledgement();
  if (!host_->acknowledged || !IsKnown(frame.type) || !IsSentBy(frame.type, Side::kHost)) return;
  if (frame.type == PacketType::kDeactivateTimeline) {
    host_->timeline_on = false;
    return host_->backlog.RemoveTimeline();
  }
  if (frame.type == PacketType::kActivateTimeline && !host_->timeline_on) JoinTimeline();
  if (frame.type == PacketType::kPeriodicSelection) host_->selected = true;
  commands_.insert(commands_.end(), frame.bytes.begin(), frame.bytes.end());
}

void Relay::OnAcknowledgement() {
  if (metadata_.empty()) return;
  host_->acknowledged = true;
  if (host_->joined) return;
  host_->joined = true;
  // Arm NN's first capture holds all that it has counted since its last one, before this host came.
  host_->skips_capture = true;
  host_->backlog.Add(counter_directory_, /*of_timeline=*/false);
  JoinTimeline();
}

void Relay::JoinTimeline() {
  host_->timeline_on = true;
  if (timeline_directory_.empty()) return;
  host_->backlog.Add(timeline_directory_, /*of_timeline=*/true);
  const std::uint64_t now = memory_.latest_time();
  Report({.packets = memory_.forgotten(), .from = now, .to = now});
  for (const ByteView packet : memory_.Join()) host_->backlog.Add(packet, /*of_timeline=*/true);
}

ByteView Relay::output() const {
  if (!host_) return {};
  const ByteView metadata = ByteView(metadata_).subspan(host_->metadata_written);
  return metadata.empty() && host_->acknowledged ? host_->backlog.Front() : metadata;
}

void Relay::Consume(std::size_t size) {
  if (!host_) return;
  if (host_->metadata_written < metadata_.size()) {
    host_->metadata_written += size;
    return;
  }
  host_->backlog.Consume(size);
  if (!dropping() || backlog() > max_backlog_ / 2) return;
  host_->dropped.to = memory_.latest_time();
  Report(std::exchange(host_->dropped, {}));
}

void Relay::Drop(std::uint64_t wire::LossReport::*amount) {
  if (!dropping()) host_->dropped.from = memory_.latest_time();
  ++(host_->dropped.*amount);
}

void Relay::Report(const wire::LossReport& report) {
  if (!host_->timeline_on) return;
  host_->backlog.Add(Encoder().Encode(wire::ToMessages(report, next_guid_++)),
                     /*of_timeline=*/true);
}

void Relay::Command(const Packet& command) { Encoder().Append(command, commands_); }

}  // namespace pipecheck::relay
