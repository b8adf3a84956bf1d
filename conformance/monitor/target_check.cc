#include "conformance/monitor/target_check.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

bool IsUsableTable(const Metadata& metadata) {
  using enum PacketType;
  return (metadata.Lists(kAcknowledgement) || metadata.Lists(kDirectoryRequest) ||
          metadata.Lists(kPeriodicSelection) || metadata.Lists(kJobSelection)) &&
         std::ranges::any_of(metadata.versions, [](const PacketVersion& entry) {
           return IsSentBy(entry.type, Side::kTarget);
         });
}

// Whether the body is a head and then distinct declared uids, one every `stride` bytes.
bool TargetCheck::ReadsAsPairs(const Frame& frame, std::size_t head, std::size_t stride) const {
  if (frame.body.size() <= head || (frame.body.size() - head) % stride != 0) return false;
  std::vector<Uid> uids;
  for (std::size_t at = head; at < frame.body.size(); at += stride) {
    uids.push_back(Load<Uid>(&frame.body[at], frame.order));
    if (!declared_.EverHad(uids.back())) return false;
  }
  return AsSet(uids).size() == uids.size();
}

bool TargetCheck::IsPadded(const Frame& frame) const {
  const std::size_t head = frame.type == PacketType::kPeriodicCapture ? 8 : 16;
  return ReadsAsPairs(frame, head, 8) && !ReadsAsPairs(frame, head, 6);
}

Packet TargetCheck::Decode(const Frame& frame, const Place& place, Defects& defects) {
  if (frame.type == PacketType::kTimelineMessages) {
    timeline_.BeginPacket(place);
    // Messages that disagree with their declarations decode to nonsense before they fail, so a
    // first pass finds out whether they are worth judging.
    MessageVisitor* const preview = timeline_.preview();
    if (!timeline_directory_damaged_ && (preview ? decoder_.VisitMessages(frame, *preview, defects)
                                                 : decoder_.CheckMessages(frame, defects))) {
      defects.clear();
      decoder_.VisitMessages(frame, timeline_, defects);
      timeline_.EndPacket();
      return TimelineMessages{};
    }
    timeline_.Damaged();
    return RawPacket{frame.type};
  }
  Packet packet = decoder_.Decode(frame, defects);
  const bool raw = std::holds_alternative<RawPacket>(packet);
  if (FamilyOf(frame.type) == 3 && IsKnown(frame.type) && IsPadded(frame)) {
    defects.clear();
    findings_.Fail(rules::kCaptureLength,
                   {"each uid and its value to take 6 bytes", "The uids are 8 bytes apart.", place,
                    "The pairs look padded to 8 bytes; they are 6 bytes, packed."});
    return RawPacket{frame.type};
  }
  if ((raw || frame.type == PacketType::kTimelineDirectory) && FamilyOf(frame.type) != 3 &&
      ReadsAsPairs(frame, 8, 6)) {
    defects.clear();
    findings_.Fail(
        rules::kCaptureHeader,
        {"the header 3/0", "A capture's body comes under " + NameOf(frame.type) + ".", place});
    return RawPacket{PacketType::kPeriodicCapture};
  }
  if (frame.type == PacketType::kTimelineDirectory) {
    timeline_directory_damaged_ =
        raw || std::ranges::count(defects, DefectKind::kBadDeclaration, &Defect::kind) != 0;
    timeline_.OnDirectory(std::ranges::count(defects, DefectKind::kOldForm, &Defect::kind) != 0);
  }
  return packet;
}

Packet TargetCheck::Messages(const Frame& frame) {
  Defects reported_already;
  return decoder_.Decode(frame, reported_already);
}

void TargetCheck::Judge(const Packet& packet, const Frame& frame, const Place& place) {
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    captures_.OnCapture(*capture, place);
  } else if (const auto* job = std::get_if<JobCapture>(&packet)) {
    captures_.OnCapture(*job, place);
    jobs_.OnCapture(*job, place, captures_.host_watched());
  } else if (const auto* job_echo = std::get_if<JobSelection>(&packet)) {
    jobs_.OnEcho(*job_echo, place);
  } else if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) {
    echoes_.OnEcho(*echo, place);
    captures_.OnEcho(*echo);
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    OnDirectory(*directory);
    directories_.OnDirectory(*directory, place);
    if (directory->categories.empty() &&
        (Load<std::uint32_t>(&frame.body[16], frame.order) & 0xffff) != 0) {
      findings_.Note(
          "The counter directory declares no category, though bits 15 to 0 of that count are set. "
          "A count belongs in bits 31 to 16.");
    }
  } else if (const auto* metadata = std::get_if<Metadata>(&packet)) {
    OnMetadata(*metadata, place);
  } else if (std::holds_alternative<RawPacket>(packet)) {
    if (TypeOf(packet) == PacketType::kCounterDirectory) declared_.Damaged();
    if (TypeOf(packet) == PacketType::kPeriodicSelection) echoes_.Unreliable();
    if (TypeOf(packet) == PacketType::kJobSelection) jobs_.Unreliable();
  }
  CheckAgainstMetadata(frame, TypeOf(packet), place);
}

void TargetCheck::OnMetadata(const Metadata& metadata, const Place& place) {
  if (metadata_) return;
  metadata_ = metadata;
  auto& implementation = findings_.outcome().implementation;
  if (!implementation) {
    implementation = {metadata.info, metadata.hardware_version, metadata.software_version,
                      metadata.process_name};
  }
  findings_.Exercise(rules::kTableUsable);
  if (IsUsableTable(metadata)) return;
  findings_.Fail(
      rules::kTableUsable,
      {"one of 0/1, 0/3, 0/4 and 0/5, and a type that targets send",
       fmt::format("The {} entries of the table lack that.", metadata.versions.size()), place,
       metadata.versions.empty() ? "The count of entries is in bits 31 to 16." : ""});
}

void TargetCheck::OnDirectory(const CounterDirectory& directory) {
  using namespace rules;
  declared_.Replace(directory);
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      if (counter.device != 0) findings_.Exercise(kCoreSpan);
      if (counter.last_uid < counter.first_uid) declared_.Damaged();
    }
    if (category.counters.empty()) continue;
    findings_.Exercise({&kDirectoryStrings, &kUniqueUids, &kOwnersDeclared, &kUniqueNames,
                        &kCounterClass, &kMultiplier, &kCharacterSet, &kPadding});
  }
  findings_.Skip(kCoreSpan, Cause::kNoDeviceCounter);
}

void TargetCheck::CheckAgainstMetadata(const Frame& frame, PacketType type, const Place& place) {
  if (!metadata_ || type == PacketType::kMetadata || !IsSentBy(type, Side::kTarget)) return;
  if (frame.body.size() > metadata_->max_data_length) {
    findings_.Fail(rules::kMaxDataLength,
                   {fmt::format("a body of at most {} bytes", metadata_->max_data_length),
                    fmt::format("The body of {} has {}.", NameOf(type), frame.body.size()), place});
  }
  if (sent_.contains(type)) return;
  sent_.insert(type);
  findings_.Exercise(rules::kMaxDataLength);
  if (!IsUsableTable(*metadata_)) return;
  findings_.Exercise(rules::kTableListsTraffic);
  if (!metadata_->Lists(type)) {
    findings_.Fail(rules::kTableListsTraffic,
                   {"the version table to list " + NameOf(type), "It does not.", place});
  }
}

void TargetCheck::Finish(std::uint64_t packets) {
  echoes_.Finish();
  captures_.Finish(packets);
  timeline_.Finish(packets);
}

}  // namespace pipecheck::conformance
