#include "conformance/monitor/timeline_check.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

constexpr std::uint64_t Fold(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 29) ^ value) * 0x9e3779b97f4a7c15;
}

// The products don't wait for each other, as those of Fold do.
constexpr std::uint64_t HashOf(const Relationship& link) {
  return static_cast<std::uint32_t>(link.type) * 0x9e3779b97f4a7c15 +
         link.head * 0xd6e8feb86659fd93 + link.tail * 0xbf58476d1ce4e5b9 +
         link.attribute * 0x94d049bb133111eb;
}

// Work that was under way when reporting stopped may be finished after it has started again.
bool MayBeInFlight(GuidFacts facts) {
  if (facts.kind() != Kind::kEntity)
    return facts.kind() != Kind::kLabel && facts.kind() != Kind::kEventClass;
  return facts.IsRun() || (facts.Has(has::kStart) && !IsLastingType(facts.word()));
}

// What a type of link may name.
struct Ends {
  Kind tail;
  Kind attribute;
  const char* tail_role;
  const char* attribute_role;
};

const Ends& EndsOf(RelationshipType type) {
  static constexpr Ends kExecution{Kind::kEvent, Kind::kEventClass, "an execution link's tail",
                                   "an execution link's attribute"};
  static constexpr Ends kLabel{Kind::kLabel, Kind::kLabel, "a label link's tail",
                               "a label link's attribute"};
  static constexpr Ends kAny{Kind::kNone, Kind::kNone, "a relationship's tail",
                             "a relationship's attribute"};
  if (type == RelationshipType::kExecution) return kExecution;
  return type == RelationshipType::kLabel ? kLabel : kAny;
}

}  // namespace

void TimelineCheck::OnDirectory(bool old_form) {
  has_directory_ = true;
  old_form_ = old_form;
  meaning_.OnDirectory();
}

void TimelineCheck::BeginPacket(const Place& packet) {
  packet_ = packet;
  last_packets_[activity_.packets++ % tolerance::kLastTimelinePackets] = packet.packet;
}

MessageVisitor* TimelineCheck::preview() {
  constexpr std::uint64_t kCachedGuids = 50'000;
  return declared_.hashed().size() > kCachedGuids ? &prefetcher_ : nullptr;
}

void TimelineCheck::EndPacket() {
  using namespace rules;
  meaning_.EndPacket(packet_);
  if (kinds_exercised_ == kinds_seen_) return;
  kinds_exercised_ = kinds_seen_;
  const auto seen = [&](Kind kind) { return (kinds_seen_ >> static_cast<int>(kind) & 1) != 0; };
  findings_.Exercise(kGuidOneMeaning);
  if (seen(Kind::kEvent)) findings_.Exercise(kEventClock);
  if (!seen(Kind::kRelationship)) return;
  findings_.Exercise(kRelationshipType);
  if (damaged_) return;
  findings_.Exercise({&kReferencesResolve, &kReferenceKinds});
  findings_.Exercise({&kLinkEnds, &kLinkDirection, &kContainment, &kEntityType, &kProperties});
  if (!seen(Kind::kEvent)) return;
  findings_.Exercise(kEventOwner);
  if (!old_form_ || has_old_classes_) findings_.Exercise({&kLives, &kRunsEnd, &kRunsNest});
}

void TimelineCheck::Damaged() {
  damaged_ = true;
  meaning_.ExpectGaps();
  Interrupt();
}

[[gnu::always_inline]] inline bool TimelineCheck::Declare(Guid guid, GuidFacts facts,
                                                          MessagePlace place) {
  kinds_seen_ |= 1U << static_cast<int>(facts.kind());
  const GuidFacts earlier{declared_.Add(guid, facts.bits)};
  if (earlier.bits != 0) [[unlikely]] {
    DeclareAgain(guid, earlier, facts, place);
  }
  if (!unresolved_.empty()) Resolve(guid, facts.kind());
  return earlier.bits == 0;
}

void TimelineCheck::DeclareAgain(Guid guid, GuidFacts earlier, GuidFacts facts,
                                 MessagePlace place) {
  const Kind kind = facts.kind();
  if (earlier.kind() != kind || (kind != Kind::kEntity && earlier.hash() != facts.hash())) {
    findings_.Fail(
        rules::kGuidOneMeaning,
        {fmt::format("GUID {:#x} to keep its meaning", guid),
         fmt::format("It was {}, and is declared again as {}{}.", Describe(earlier.kind()),
                     Describe(kind), earlier.kind() == kind ? " with other fields" : ""),
         At(place)});
    return Damaged();
  }
  if (kind == Kind::kEventClass) ++activity_.repeats[TimelineActivity::kClasses];
  if (kind == Kind::kEntity && !earlier.IsRun()) ++activity_.repeats[TimelineActivity::kEntities];
  if (kind == Kind::kLabel && facts.word() == Word::kEndOfLife)
    ++activity_.repeats[TimelineActivity::kLabels];
  const bool new_round = earlier.round() != round_;
  earlier.set_round(round_);
  *declared_.Slot(guid) = earlier.bits;
  if (kind == Kind::kEntity && !damaged_) meaning_.OnEntityAgain(guid, new_round, place);
}

void TimelineCheck::Resolve(Guid guid, Kind kind) {
  const auto waiting = unresolved_.extract(guid);
  if (waiting && waiting.mapped().kind != Kind::kNone && waiting.mapped().kind != kind) {
    WrongKind(guid, kind, waiting.mapped());
  }
}

[[gnu::always_inline]] inline bool TimelineCheck::IsCurrent(GuidFacts facts, Kind kind) const {
  return facts.round() == round_ && (kind == Kind::kNone ? facts.bits != 0 : facts.kind() == kind);
}

void TimelineCheck::Refer(Guid guid, Kind kind, const char* role, MessagePlace place) {
  const GuidFacts facts{declared_.Find(guid)};
  if (damaged_ || IsCurrent(facts, kind)) return;
  const Reference reference{kind, role, At(place), facts.bits != 0};
  if (reference.stale && reference.kind != Kind::kNone && reference.kind != facts.kind())
    return WrongKind(guid, facts.kind(), reference);
  if (reference.stale && MayBeInFlight(facts)) return;
  unresolved_.emplace(guid, reference);
  if (unresolved_.size() > kMaxUnresolved) ReportUnresolved(packet_.packet + 1);
}

void TimelineCheck::WrongKind(Guid guid, Kind actual, const Reference& reference) {
  if (damaged_) return;
  findings_.Fail(rules::kReferenceKinds,
                 {fmt::format("{} to be {}", reference.role, Describe(reference.kind)),
                  fmt::format("GUID {:#x} is {}.", guid, Describe(actual)), reference.place});
}

void TimelineCheck::OnLabel(const LabelView& label, MessagePlace place) {
  std::uint64_t text = label.text.size();
  for (const char c : label.text) text = Fold(text, static_cast<unsigned char>(c));
  GuidFacts facts = GuidFacts::Of(Kind::kLabel, round_, text);
  facts.set_word(WordOf(label.text));
  if (facts.word() != Word::kOther) ++activity_.well_known[static_cast<int>(facts.word()) - 1];
  Declare(label.guid, facts, place);
  InterpretThoseWaitingFor(label.guid);
}

void TimelineCheck::OnEntity(const Entity& entity, MessagePlace place) {
  const bool is_new = Declare(entity.guid, GuidFacts::Of(Kind::kEntity, round_, 0), place);
  if (is_new && !damaged_) meaning_.OnEntity(entity.guid, place);
  InterpretThoseWaitingFor(entity.guid);
}

void TimelineCheck::OnEventClass(const EventClass& event_class, MessagePlace place) {
  const Guid name = event_class.name.value_or(0);
  GuidFacts facts = GuidFacts::Of(Kind::kEventClass, round_, Fold(0, name));
  if (!event_class.name) facts.set_word(OldEventClassName(event_class.guid));
  has_old_classes_ = has_old_classes_ || facts.word() != Word::kOther;
  Declare(event_class.guid, facts, place);
  if (event_class.name) {
    Refer(name, Kind::kLabel, "an event class's name", place);
    if (class_names_.size() < kMaxUnresolved) class_names_.emplace(event_class.guid, name);
  }
  InterpretThoseWaitingFor(event_class.guid);
}

void TimelineCheck::OnRelationship(const Relationship& link, MessagePlace place) {
  const bool repeated =
      !Declare(link.guid, GuidFacts::Of(Kind::kRelationship, round_, HashOf(link)), place);
  const GuidFacts head{declared_.Find(link.head)};
  const GuidFacts tail{declared_.Find(link.tail)};
  const GuidFacts attribute{link.attribute != 0 ? declared_.Find(link.attribute) : 0};
  PlacedLink placed{link, At(place), repeated, head, tail, attribute};
  const Ends& ends = EndsOf(link.type);
  if (!IsCurrent(head, Kind::kNone) || !IsCurrent(tail, ends.tail) ||
      (link.attribute != 0 && !IsCurrent(attribute, ends.attribute))) {
    OnDoubtfulLink(placed, place);
  } else if (!damaged_) {
    InterpretNow(placed);
  }
  InterpretThoseWaitingFor(link.guid);
}

void TimelineCheck::OnDoubtfulLink(PlacedLink& placed, MessagePlace place) {
  const Relationship& link = placed.link;
  const Ends& ends = EndsOf(link.type);
  Refer(link.head, Kind::kNone, "a relationship's head", place);
  Refer(link.tail, ends.tail, ends.tail_role, place);
  if (link.attribute != 0) Refer(link.attribute, ends.attribute, ends.attribute_role, place);
  // What a new run is of is structure, whatever its type, and not work in flight.
  if (placed.attribute.word() == Word::kExecutionOf && placed.head.round() != round_ &&
      placed.head.kind() == Kind::kEntity && !placed.head.IsRun() &&
      placed.tail.round() == round_ && !damaged_) {
    unresolved_.emplace(link.head,
                        Reference{Kind::kNone, "a relationship's head", At(place), true});
  }
  if (!damaged_) Interpret(placed);
}

void TimelineCheck::OnEvent(const Event& event, MessagePlace place) {
  const std::uint64_t fields = Fold(Fold(0, event.timestamp), event.thread);
  if (!Declare(event.guid, GuidFacts::Of(Kind::kEvent, round_, fields), place)) return;
  ++activity_.events;
  const bool timely = clock_.Check(rules::kEventClock, event.timestamp, At(place));
  if (timely) activity_.latest_event = std::max(activity_.latest_event, event.timestamp);
  if (damaged_) {
    activity_.latest_beginning = activity_.latest_event;
    return;
  }
  meaning_.OnEvent(event.guid, timely ? event.timestamp : 0, place);
  InterpretThoseWaitingFor(event.guid);
}

void TimelineCheck::Interpret(PlacedLink& placed) {
  const Relationship& link = placed.link;
  // After 0/6, too, a link may come before the entities that it describes.
  const auto is_awaited = [&](GuidFacts facts) {
    return facts.bits == 0 || (facts.round() != round_ && facts.kind() == Kind::kEntity &&
                               link.type != RelationshipType::kExecution && !MayBeInFlight(facts));
  };
  if (is_awaited(placed.head)) return WaitFor(link.head, placed);
  if (is_awaited(placed.tail)) return WaitFor(link.tail, placed);
  if (link.attribute != 0 && placed.attribute.bits == 0) return WaitFor(link.attribute, placed);
  InterpretNow(placed);
}

inline void TimelineCheck::InterpretNow(PlacedLink& placed) {
  if (placed.attribute.kind() == Kind::kEventClass && placed.attribute.word() == Word::kOther &&
      !NameClass(placed)) {
    return;
  }
  old_form_ ? old_idiom_.OnLink(placed) : meaning_.OnLink(placed);
}

void TimelineCheck::WaitFor(Guid guid, const PlacedLink& placed) {
  if (waiting_.size() < kMaxUnresolved) return void(waiting_.emplace(guid, placed));
  Damaged();
}

bool TimelineCheck::NameClass(PlacedLink& placed) {
  const auto name = class_names_.find(placed.link.attribute);
  if (name == class_names_.end()) return true;
  const GuidFacts label{declared_.Find(name->second)};
  if (label.bits == 0) {
    WaitFor(name->second, placed);
    return false;
  }
  if (label.kind() == Kind::kLabel) placed.attribute.set_word(label.word());
  *declared_.Slot(placed.link.attribute) = placed.attribute.bits;
  return true;
}

void TimelineCheck::Wake(Guid guid) {
  for (auto found = waiting_.lower_bound(guid); found != waiting_.end() && found->first == guid;
       found = waiting_.lower_bound(guid)) {
    PlacedLink placed = waiting_.extract(found).mapped();
    placed.head = {declared_.Find(placed.link.head)};
    placed.tail = {declared_.Find(placed.link.tail)};
    if (placed.link.attribute != 0) placed.attribute = {declared_.Find(placed.link.attribute)};
    Interpret(placed);
  }
}

void TimelineCheck::Restart() { round_ = (round_ + 1) % GuidFacts::kRounds; }

void TimelineCheck::Interrupt() {
  unresolved_.clear();
  waiting_.clear();
  old_idiom_.Interrupt();
  meaning_.Interrupt();
}

bool TimelineCheck::HasUnresolved(std::uint64_t before_packet) const {
  return std::ranges::any_of(
      unresolved_, [&](const auto& entry) { return entry.second.place.packet < before_packet; });
}

bool TimelineCheck::HasLooseEnds(std::uint64_t before_packet) {
  return HasUnresolved(before_packet) || old_idiom_.Holds(before_packet) ||
         meaning_.HasLooseEnds(before_packet);
}

void TimelineCheck::ReportUnresolved(std::uint64_t before_packet) {
  std::vector<std::pair<Guid, Reference>> faults(unresolved_.begin(), unresolved_.end());
  std::erase_if(faults,
                [&](const auto& entry) { return entry.second.place.packet >= before_packet; });
  std::ranges::stable_sort(faults, {}, [](const auto& entry) { return entry.second.place.offset; });
  for (const auto& [guid, reference] : faults) {
    findings_.Fail(
        reference.stale ? rules::kActivationResends : rules::kReferencesResolve,
        // A packet from before the 0/7 is taken for a new one if it is held up long enough.
        reference.stale ? Symptom::kTiming : Symptom::kBytes,
        {fmt::format("a {}declaration of GUID {:#x}, {}", reference.stale ? "new " : "", guid,
                     reference.role),
         reference.stale ? "It was declared only before the 0/7." : "None came.", reference.place});
    unresolved_.erase(guid);
  }
  // What the missing objects would have said is unknown.
  if (!faults.empty()) meaning_.ExpectGaps();
}

void TimelineCheck::ReportLooseEnds(std::uint64_t before_packet) {
  ReportUnresolved(before_packet);
  // A link that still waits may be the one that something lacks.
  if (!waiting_.empty()) return;
  old_idiom_.Release(before_packet);
  if (old_form_ && !has_old_classes_) meaning_.lives().Interrupt();
  meaning_.ReportLooseEnds(before_packet);
}

void TimelineCheck::Finish(std::uint64_t packets) {
  const std::uint64_t last_timeline_packets =
      last_packets_[activity_.packets % tolerance::kLastTimelinePackets];
  ReportLooseEnds(std::max(last_timeline_packets,
                           packets - std::min<std::uint64_t>(packets, tolerance::kLastPackets)));
}

}  // namespace pipecheck::conformance
