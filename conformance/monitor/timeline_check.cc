#include "conformance/monitor/timeline_check.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

constexpr std::uint32_t kKindMask = 7;

constexpr std::uint64_t Fold(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 29) ^ value) * 0x9e3779b97f4a7c15;
}

}  // namespace

const char* TimelineCheck::NameOf(Kind kind) {
  constexpr const char* kNames[] = {"anything",       "a label",        "an entity",
                                    "an event class", "a relationship", "an event"};
  return kNames[static_cast<int>(kind)];
}

Place TimelineCheck::At(MessagePlace place) const {
  return {packet_.sender, packet_.connection, packet_.packet, place.offset, place.length};
}

void TimelineCheck::BeginPacket(const Place& packet, const std::optional<ClockWindow>& window) {
  packet_ = packet;
  window_ = window;
  ++timeline_packets_;
}

MessageVisitor& TimelineCheck::preview() {
  constexpr std::uint64_t kCachedGuids = 50'000;
  return declared_.hashed().size() > kCachedGuids ? prefetcher_ : nobody_;
}

void TimelineCheck::EndPacket() {
  if (kinds_exercised_ == kinds_seen_) return;
  kinds_exercised_ = kinds_seen_;
  const auto seen = [&](Kind kind) { return (kinds_seen_ >> static_cast<int>(kind) & 1) != 0; };
  findings_.Exercise(rules::kGuidOneMeaning);
  if (seen(Kind::kEvent) && window_) findings_.Exercise(rules::kEventClock);
  if (seen(Kind::kRelationship)) findings_.Exercise(rules::kRelationshipType);
  if (seen(Kind::kRelationship) && !damaged_) {
    findings_.Exercise({&rules::kReferencesResolve, &rules::kReferenceKinds});
  }
}

void TimelineCheck::Damaged() {
  damaged_ = true;
  unresolved_.clear();
}

inline void TimelineCheck::Declare(Guid guid, Kind kind, std::uint64_t meaning,
                                   MessagePlace place) {
  kinds_seen_ |= 1U << static_cast<int>(kind);
  const std::uint32_t value =
      (static_cast<std::uint32_t>(meaning >> 32) & ~kKindMask) | static_cast<std::uint32_t>(kind);
  const std::uint32_t earlier = declared_.Add(guid, value);
  if (earlier == 0) {
    if (unresolved_.empty()) return;
    const auto waiting = unresolved_.extract(guid);
    if (waiting && waiting.mapped().kind != Kind::kAny && waiting.mapped().kind != kind) {
      WrongKind(guid, kind, waiting.mapped());
    }
  } else if (earlier != value) {
    const auto was = static_cast<Kind>(earlier & kKindMask);
    findings_.Fail(rules::kGuidOneMeaning,
                   {fmt::format("GUID {:#x} to keep its meaning", guid),
                    fmt::format("It was {}, and is declared again as {}{}.", NameOf(was),
                                NameOf(kind), was == kind ? " with other fields" : ""),
                    At(place)});
    Damaged();
  }
}

inline void TimelineCheck::Refer(Guid guid, Kind kind, const char* role, MessagePlace place) {
  const auto actual = static_cast<Kind>(declared_.Find(guid) & kKindMask);
  if (actual == Kind::kAny) {
    Defer(guid, {kind, role, At(place), timeline_packets_});
  } else if (kind != Kind::kAny && kind != actual) {
    WrongKind(guid, actual, {kind, role, At(place), timeline_packets_});
  }
}

void TimelineCheck::Defer(Guid guid, const Reference& reference) {
  if (damaged_) return;
  unresolved_.emplace(guid, reference);
  if (unresolved_.size() > kMaxUnresolved) ReportUnresolved(packet_.packet + 1);
}

void TimelineCheck::WrongKind(Guid guid, Kind actual, const Reference& reference) {
  if (damaged_) return;
  findings_.Fail(rules::kReferenceKinds,
                 {fmt::format("{} to be {}", reference.role, NameOf(reference.kind)),
                  fmt::format("GUID {:#x} is {}.", guid, NameOf(actual)), reference.place});
}

void TimelineCheck::OnLabel(const LabelView& label, MessagePlace place) {
  std::uint64_t meaning = label.text.size();
  for (const char c : label.text) meaning = Fold(meaning, static_cast<unsigned char>(c));
  Declare(label.guid, Kind::kLabel, meaning, place);
}

void TimelineCheck::OnEntity(const Entity& entity, MessagePlace place) {
  Declare(entity.guid, Kind::kEntity, 0, place);
}

void TimelineCheck::OnEventClass(const EventClass& event_class, MessagePlace place) {
  Declare(event_class.guid, Kind::kEventClass, Fold(0, event_class.name.value_or(0)), place);
  if (event_class.name) Refer(*event_class.name, Kind::kLabel, "an event class's name", place);
}

void TimelineCheck::OnRelationship(const Relationship& link, MessagePlace place) {
  const std::uint64_t type = Fold(0, static_cast<std::uint32_t>(link.type));
  Declare(link.guid, Kind::kRelationship,
          Fold(Fold(Fold(type, link.head), link.tail), link.attribute), place);
  Refer(link.head, Kind::kAny, "a relationship's head", place);
  if (link.type == RelationshipType::kExecution) {
    Refer(link.tail, Kind::kEvent, "an execution link's tail", place);
    if (link.attribute != 0)
      Refer(link.attribute, Kind::kEventClass, "an execution link's attribute", place);
  } else if (link.type == RelationshipType::kLabel) {
    Refer(link.tail, Kind::kLabel, "a label link's tail", place);
    if (link.attribute != 0) Refer(link.attribute, Kind::kLabel, "a label link's attribute", place);
  } else {
    Refer(link.tail, Kind::kAny, "a relationship's tail", place);
    if (link.attribute != 0) Refer(link.attribute, Kind::kAny, "a relationship's attribute", place);
  }
}

void TimelineCheck::OnEvent(const Event& event, MessagePlace place) {
  Declare(event.guid, Kind::kEvent, Fold(Fold(0, event.timestamp), event.thread), place);
  if (window_ && !window_->Holds(event.timestamp)) {
    findings_.Fail(rules::kEventClock, window_->Explain(event.timestamp, At(place)));
  }
}

bool TimelineCheck::HasUnresolved(std::uint64_t before_packet) const {
  return std::ranges::any_of(
      unresolved_, [&](const auto& entry) { return entry.second.place.packet < before_packet; });
}

void TimelineCheck::ReportUnresolved(std::uint64_t before_packet) {
  std::vector<std::pair<Guid, Reference>> faults(unresolved_.begin(), unresolved_.end());
  std::erase_if(faults,
                [&](const auto& entry) { return entry.second.place.packet >= before_packet; });
  std::ranges::stable_sort(faults, {}, [](const auto& entry) { return entry.second.place.offset; });
  for (const auto& [guid, reference] : faults) {
    findings_.Fail(rules::kReferencesResolve,
                   {fmt::format("a declaration of GUID {:#x}, {}", guid, reference.role),
                    "None came.", reference.place});
    unresolved_.erase(guid);
  }
}

void TimelineCheck::Finish(std::uint64_t packets) {
  std::erase_if(unresolved_, [&](const auto& entry) {
    return timeline_packets_ - entry.second.timeline_packet < kLastTimelinePackets &&
           packets - entry.second.place.packet <= kLastPackets;
  });
  ReportUnresolved(packets);
}

}  // namespace pipecheck::conformance
