#include "conformance/monitor/monitor.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/monitor/defect_rules.h"
#include "conformance/rules/rules.h"
#include "reference/trace/record.h"

namespace pipecheck::conformance {
namespace {

const Rule& LengthRule(Side sender) {
  return sender == Side::kTarget ? rules::kLength : rules::kHostWellFormed;
}

}  // namespace

Monitor::Monitor(Findings& findings, MonitorOptions options)
    : findings_(findings), options_(std::move(options)) {
  target_.emplace(findings_, declared_, echoes_, jobs_, clock_);
}

inline Place Monitor::Next(Side sender, std::uint64_t offset, std::uint64_t length) const {
  return {sender, options_.connection, Of(sender).packets, offset, length};
}

void Monitor::Feed(Side sender, ByteView bytes) {
  Direction& direction = Of(sender);
  direction.fed += bytes.size();
  if (direction.lost) return;
  if (sender == Side::kHost && order()) direction.framer.set_order(*order());
  direction.framer.Feed(bytes);
  while (auto frame = direction.framer.Next()) {
    frame->offset += direction.run_start;
    if (sender == Side::kHost && SkipsIdleMark(*frame)) continue;
    if (!direction.lost && CheckFraming(sender, frame->bytes)) OnFrame(sender, *frame);
  }
  if (!direction.lost) CheckRest(sender);
  // Echoes may now answer selections that can't be seen.
  if (direction.lost && sender == Side::kHost) DistrustCommands();
}

void Monitor::DistrustCommands() {
  echoes_.Unreliable();
  jobs_.Unreliable();
}

// The packet with the wrong length can be decoded, but may end in other bytes than its own.
void Monitor::LoseFraming(Side sender, Breach breach) {
  findings_.LoseFraming(LengthRule(sender), std::move(breach),
                        Next(sender, Of(sender).sound_until, 0));
}

// Judges the header of the packet that has begun.
void Monitor::CheckRest(Side sender) {
  Direction& direction = Of(sender);
  const bool is_header = CheckFraming(sender, direction.framer.partial());
  if (auto refusal = direction.framer.refusal()) {
    refusal->offset += direction.run_start;
    if (is_header && !SwallowedAHeader(sender)) {
      LoseFraming(sender, {refusal->expected, refusal->actual,
                           Next(sender, refusal->offset, refusal->length), refusal->hint});
    }
    direction.lost = true;
  }
}

// Bytes that are no header at all mean that the length before them was wrong.
bool Monitor::CheckFraming(Side sender, ByteView header) {
  Direction& direction = Of(sender);
  if (header.size() < kHeaderSize) return true;
  const auto word = Load<std::uint32_t>(header.data(), *direction.framer.order());
  const bool plausible = (word & 0xffff) == 0 || IsKnown(PacketType{__builtin_bswap32(word)}) ||
                         IsKnown(PacketType{word & 0xffff0000});
  // What a short length leaves over of a body is full of small numbers, which are plausible too.
  const bool left_over =
      direction.overran && sender == Side::kTarget && !IsSentBy(PacketType{word}, sender);
  if (plausible && !left_over) return true;
  if (!SwallowedAHeader(sender)) {
    LoseFraming(
        sender,
        {"a packet header",
         fmt::format("The bytes {:02x} are none.", fmt::join(header.first(kHeaderSize), " ")),
         Next(sender, direction.offset, kHeaderSize),
         direction.packets > 0 ? "The length of the packet before is probably wrong." : ""});
  }
  direction.lost = true;
  return false;
}

// Reports a last packet that ends in what looks like the next one's header.
bool Monitor::SwallowedAHeader(Side sender) {
  Direction& direction = Of(sender);
  const ByteOrder order = *direction.framer.order();
  const PacketType type{Load<std::uint32_t>(direction.tail.data(), order)};
  const auto length = Load<std::uint32_t>(direction.tail.data() + 4, order);
  // The version table ends in a type and a version, which would pass for a length of 4 MiB.
  const bool is_version = MajorOf(Version{length}) != 0;
  if (!IsSentBy(type, sender) || is_version || (length == 0 && sender == Side::kTarget))
    return false;
  // Four zeros are common in a body, so the metadata's header needs a likely length too.
  if (type == PacketType::kMetadata && (length < 40 || length > 4096)) return false;
  Place place = direction.last;
  place.offset += 4;
  place.length = 4;
  LoseFraming(sender, {fmt::format("the length {}", direction.last.length - 2 * kHeaderSize),
                       fmt::format("It is {}, which takes in the next packet's header.",
                                   direction.last.length - kHeaderSize),
                       place, "The length is 8 too long: it seems to include the header."});
  direction.lost = true;
  return true;
}

void Monitor::OnFrame(Side sender, const Frame& frame) {
  Direction& direction = Of(sender);
  // Any small number passes for one of the first types with some low bits set. An unknown type
  // with none set is a header like any other.
  const bool odd_header = frame.header_bits != 0 &&
                          (!IsKnown(frame.type) || frame.type <= PacketType::kAcknowledgement);
  if (odd_header && SwallowedAHeader(sender)) return;
  const Place place = Next(sender, frame.offset, frame.bytes.size());
  direction.last = Next(sender, frame.offset, frame.bytes.size());  // A copy would stall.
  direction.offset = frame.offset + frame.bytes.size();
  direction.tail = {};
  if (frame.body.size() >= kHeaderSize)
    std::ranges::copy(frame.body.last(kHeaderSize), direction.tail.begin());

  defects_.clear();
  const Packet packet =
      sender == Side::kTarget ? OnTargetFrame(frame, place) : OnHostFrame(frame, place);
  if (direction.lost) return;
  for (const Defect& defect : defects_) Report(sender, frame.type, defect);
  if (defects_.empty() && !std::holds_alternative<RawPacket>(packet))
    direction.sound_until = frame.offset;
  direction.overran = frame.type == PacketType::kCounterDirectory && frame.header_bits == 0 &&
                      std::holds_alternative<RawPacket>(packet);
  if (!std::holds_alternative<RawPacket>(packet) && !direction.decoded.contains(frame.type)) {
    direction.decoded.insert(frame.type);
    ExerciseDecoding(sender, frame.type, findings_);
  }
  ++direction.packets;
  if (!options_.on_packet) return;
  if (copies_messages_ && std::holds_alternative<TimelineMessages>(packet))
    return options_.on_packet(target_->Messages(frame), place);
  options_.on_packet(packet, place);
}

Packet Monitor::OnTargetFrame(const Frame& frame, const Place& place) {
  if (place.packet == 0) {
    findings_.Exercise(rules::kMetadataFirst);
    if (frame.type != PacketType::kMetadata) {
      findings_.Fail(
          rules::kMetadataFirst,
          {"stream metadata (0/0)", "The first packet is " + NameOf(frame.type) + ".", place});
    }
  }
  if (options_.sessions && frame.type == PacketType::kMetadata) StartSessionIfNew(frame);
  Packet packet = target_->Decode(frame, place, defects_);
  // A host keeps the byte order that it first learned.
  const auto* metadata = std::get_if<Metadata>(&packet);
  if (!options_.sessions && metadata != nullptr && metadata->magic == kMagic) {
    Of(Side::kTarget).framer.set_order(frame.order);
  }
  const bool wrong_size = std::ranges::any_of(defects_, [](const Defect& defect) {
    return defect.kind == DefectKind::kBodyLength || defect.kind == DefectKind::kCutMessage ||
           defect.kind == DefectKind::kUndeclaredMessage ||
           defect.kind == DefectKind::kBadDeclaration;
  });
  // Eight bytes that start with four zeros are common in a body, and so no sign of a header.
  const bool ends_in_zeros = Load<std::uint32_t>(Of(Side::kTarget).tail.data(), frame.order) == 0;
  if (wrong_size && !ends_in_zeros && SwallowedAHeader(Side::kTarget)) return packet;
  target_->Judge(packet, frame, place);
  if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) declared_.periodic = echo->uids;
  if (const auto* echo = std::get_if<JobSelection>(&packet)) declared_.per_job = echo->uids;
  if (const auto* directory = std::get_if<CounterDirectory>(&packet))
    commands_.OnDirectory(*directory);
  return packet;
}

void Monitor::StartSessionIfNew(const Frame& frame) {
  if (std::ranges::equal(frame.bytes, session_metadata_)) return;
  if (!session_metadata_.empty()) StartSession();
  session_metadata_.assign(frame.bytes.begin(), frame.bytes.end());
}

void Monitor::StartSession() {
  if (!lost(Side::kTarget)) target_->Finish(packets(Side::kTarget));
  declared_ = {};
  target_.emplace(findings_, declared_, echoes_, jobs_, clock_);
  session_metadata_.clear();
  findings_.Note("The recording holds several sessions.");
}

void Monitor::EndRun() {
  StartSession();
  Direction& direction = Of(Side::kTarget);
  direction = {.packets = direction.packets,
               .offset = direction.fed,
               .fed = direction.fed,
               .run_start = direction.fed};
}

// In file-only mode Arm NN acknowledges itself, and there is no other command.
bool Monitor::SkipsIdleMark(const Frame& frame) {
  if (!options_.sessions || !only_acknowledged_) return false;
  if (!trace::IsIdleMark(frame)) {
    only_acknowledged_ = frame.type == PacketType::kAcknowledgement;
    return false;
  }
  Direction& direction = Of(Side::kHost);
  direction.offset += kHeaderSize;
  // The first command is judged as such, however many marks came before it.
  if (direction.packets > 0) ++direction.packets;
  findings_.Note(trace::kIdleMarkRemark);
  return true;
}

Packet Monitor::OnHostFrame(const Frame& frame, const Place& place) {
  Packet packet = host_decoder_.Decode(frame, defects_);
  commands_.OnCommand(packet, place);
  if (options_.interleaved) target_->captures().HostIsWatched();
  if (std::holds_alternative<Acknowledgement>(packet)) echoes_.OnAcknowledgement();
  if (const auto* selection = std::get_if<PeriodicSelection>(&packet))
    echoes_.OnSelection(*selection, clock_.window() ? clock_.window()->now : 0);
  if (const auto* selection = std::get_if<JobSelection>(&packet)) jobs_.OnSelection(*selection);
  if (std::holds_alternative<RawPacket>(packet) && IsSentBy(frame.type, Side::kHost))
    DistrustCommands();
  return packet;
}

void Monitor::Report(Side sender, PacketType type, const Defect& defect) {
  findings_.Fail(
      RuleFor(sender, type, defect.kind),
      {defect.expected, defect.actual, Next(sender, defect.offset, defect.length), defect.hint});
  if (defect.kind == DefectKind::kOldForm) findings_.Note(defect.actual);
}

std::optional<Breach> Monitor::Unfinished(Side sender) const {
  const auto cut = Of(sender).framer.Unfinished();
  if (!cut || lost(sender)) return std::nullopt;
  return Breach{cut->expected, cut->actual,
                Next(sender, Of(sender).run_start + cut->offset, cut->length), cut->hint};
}

void Monitor::Finish() {
  if (!lost(Side::kTarget)) target_->Finish(packets(Side::kTarget));
  if (packets(Side::kTarget) > 0 && !lost(Side::kTarget) && !declared_.damaged())
    commands_.CheckUids();
}

}  // namespace pipecheck::conformance
