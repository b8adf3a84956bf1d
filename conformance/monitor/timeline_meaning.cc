#include "conformance/monitor/timeline_meaning.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

constexpr std::uint32_t kResentFlags =
    has::kType | has::kName | has::kBackend | has::kParent | has::kInput | has::kChild;

// How deep a type lies in its family. A container is never deeper than what it contains.
int DepthOf(Word type) {
  if (type == Word::kNetwork || type == Word::kInference) return 1;
  if (type == Word::kLayer) return 2;
  return type == Word::kWorkload || type == Word::kWorkloadExecution ? 3 : 0;
}

bool IsKey(Word word) {
  return word <= Word::kBackendId || word == Word::kProcessId;  // Or a label of the target's own.
}

}  // namespace

void TimelineMeaning::Fail(const Rule& rule, const char* expected, const PlacedLink& placed) {
  const Relationship& link = placed.link;
  findings_.Fail(
      rule, {expected,
             fmt::format("The link leads from {} ({:#x}) to {} ({:#x}), with {}.",
                         Describe(placed.head), link.head, Describe(placed.tail), link.tail,
                         link.attribute == 0 ? "no attribute"
                                             : Describe(placed.attribute) + " as its attribute"),
             placed.place, placed.hint});
}

void TimelineMeaning::OnLink(const PlacedLink& placed) {
  switch (placed.link.type) {
    case RelationshipType::kLabel:
      return OnProperty(placed);
    case RelationshipType::kRetention:
      return OnRetention(placed);
    case RelationshipType::kExecution:
      return OnExecution(placed);
    case RelationshipType::kData:
      return;
  }
  ExpectGaps();  // It may be the link that something lacks.
}

void TimelineMeaning::OnProperty(const PlacedLink& placed) {
  const Guid entity = placed.link.head;
  const Word key = placed.attribute.word();
  if (placed.tail.kind() != Kind::kLabel ||
      (placed.link.attribute != 0 && placed.attribute.kind() != Kind::kLabel)) {
    return ExpectGaps();  // That is timeline.reference-kinds.
  }
  if (placed.head.kind() == Kind::kLabel || placed.link.attribute == 0 || !IsKey(key)) {
    ExpectGaps();
    return Fail(rules::kLinkEnds,
                "a property to lead from an entity to its value, with its key as the attribute",
                placed);
  }
  if (placed.head.kind() != Kind::kEntity) return;
  if (key == Word::kName) Flag(entity, has::kName);
  if (key == Word::kBackendId) Flag(entity, has::kBackend);
  if (key != Word::kType) return;

  const std::uint32_t type_hash = placed.tail.hash() >> 9 | 1;
  if (placed.head.type_hash() != 0 &&
      (placed.head.type_hash() != type_hash || placed.head.word() != placed.tail.word())) {
    return Fail(rules::kEntityType, "an entity to keep its type", placed);
  }
  Flag(entity, has::kType | type_hash << 20 | static_cast<std::uint32_t>(placed.tail.word()) << 7);
  if (placed.tail.word() == Word::kInference) lives_.OnInference(entity);
  while (!untyped_.empty()) {
    auto waiting = untyped_.extract(entity);
    if (!waiting) break;
    PlacedLink& link = waiting.mapped();
    link.head = {declared_.Find(link.link.head)};
    link.tail = {declared_.Find(link.link.tail)};
    CheckDirection(link);
  }
}

void TimelineMeaning::OnRetention(const PlacedLink& placed) {
  const Relationship& link = placed.link;
  const Word sense = RetentionSense(link.attribute != 0, placed.attribute.word());
  const bool known =
      sense == Word::kChild || sense == Word::kConnection || sense == Word::kExecutionOf;
  if (placed.head.kind() != Kind::kEntity || placed.tail.kind() != Kind::kEntity ||
      (link.attribute != 0 && placed.attribute.kind() != Kind::kLabel) ||
      (!known && sense != Word::kOther)) {
    ExpectGaps();
    return Fail(rules::kLinkEnds,
                "a retention link to join two entities, as child, connection or execution_of",
                placed);
  }
  if (!known) return;
  if (link.head == link.tail && sense != Word::kConnection) {
    ExpectGaps();
    return Fail(rules::kContainment, "no entity to contain itself, or to be a run of itself",
                placed);
  }
  const std::uint32_t flag = sense == Word::kChild        ? has::kParent
                             : sense == Word::kConnection ? has::kInput
                                                          : has::kOrigin;
  if (placed.tail.Has(flag) && !placed.tail.IsRun() && flag == has::kParent)
    ++activity_.repeats[TimelineActivity::kLinks];
  Flag(link.tail, flag);
  if (flag == has::kParent && !placed.head.IsRun()) Flag(link.head, has::kChild);
  if (placed.repeated) return;
  CheckDirection(placed);
  if (sense == Word::kChild) lives_.OnParent(link.head, link.tail, placed.tail, placed.place);
  if (sense == Word::kExecutionOf) lives_.OnOrigin(link.head, link.tail, placed.place);
}

void TimelineMeaning::CheckDirection(const PlacedLink& placed) {
  if (placed.head.type_hash() == 0 || placed.tail.type_hash() == 0) {
    if (untyped_.size() == kMaxKept) untyped_.clear();
    untyped_.emplace(placed.head.type_hash() == 0 ? placed.link.head : placed.link.tail, placed);
    return;
  }
  const Word head = placed.head.word();
  const Word tail = placed.tail.word();
  if (DepthOf(head) == 0 || DepthOf(tail) == 0) return;
  const Word sense = RetentionSense(placed.link.attribute != 0, placed.attribute.word());
  const char* expected = nullptr;
  if (sense == Word::kChild) {
    if (DepthOf(head) > DepthOf(tail) ||
        (IsRunType(head) && IsLastingType(tail) && tail != Word::kWorkload))
      expected = "a child link to lead from the container to what it contains";
  } else if (sense == Word::kConnection) {
    if (head != tail) expected = "a connection to join two of a kind, such as two layers";
  } else if (!IsRunType(tail) || IsRunType(head)) {
    expected = "an execution_of link to lead from the thing that runs to its run";
  } else if (tail == Word::kInference && head != Word::kNetwork) {
    expected = "an inference to be a run of a network";
  }
  if (expected == nullptr) return;
  ExpectGaps();
  Fail(rules::kLinkDirection, expected, placed);
}

void TimelineMeaning::OnExecution(const PlacedLink& placed) {
  const Relationship& link = placed.link;
  if (placed.tail.kind() != Kind::kEvent ||
      (link.attribute != 0 && placed.attribute.kind() != Kind::kEventClass)) {
    return ExpectGaps();  // That is timeline.reference-kinds.
  }
  if (placed.head.kind() != Kind::kEntity || link.attribute == 0) {
    ExpectGaps();
    return Fail(rules::kLinkEnds, "an execution link to lead from an entity, with an event class",
                placed);
  }
  if (placed.tail.Has(GuidFacts::kOwned)) {
    if (!placed.repeated && lives_.OwnerOf(link.tail).value_or(link.head) != link.head) {
      ExpectGaps();
      Fail(rules::kEventOwner, "an event to belong to one entity only", placed);
    }
    return;
  }
  Flag(link.tail, GuidFacts::kOwned);
  if (!fresh_.empty() && fresh_.back().guid == link.tail) fresh_.pop_back();  // It lacks nothing.
  lives_.OnHappening(link.head, link.tail, placed.attribute.word(), placed.place);
}

void TimelineMeaning::OnEntityAgain(Guid guid, bool new_round, MessagePlace place) {
  std::uint32_t& bits = *declared_.Slot(guid);
  const GuidFacts facts{bits};
  if (facts.IsRun()) return;
  // The structure may be sent again with its start of life, which then is no second one.
  if (IsLastingType(facts.word())) bits &= ~has::kStart;
  if (!new_round || (facts.Has(has::kStart) && !IsLastingType(facts.word()))) return;
  const std::uint32_t owed =
      facts.word() == Word::kNetwork ? kResentFlags : kResentFlags & ~has::kChild;
  fresh_.emplace_back(guid, place, facts.bits & owed);
  bits &= ~kResentFlags;
}

TimelineMeaning::Lack TimelineMeaning::LackOf(Guid guid, std::uint32_t had) {
  const GuidFacts facts{declared_.Find(guid)};
  if (facts.kind() == Kind::kEvent) {
    if (facts.Has(GuidFacts::kOwned)) return {};
    return {&rules::kEventOwner, "an execution link from its entity"};
  }
  if (!facts.Has(had)) {
    const std::uint32_t lost = had & ~facts.bits;
    return {&rules::kActivationResends, (lost & has::kParent) != 0
                                            ? "the link from its parent again"
                                        : (lost & has::kInput) != 0 ? "its connection again"
                                        : (lost & has::kChild) != 0 ? "its layers again"
                                                                    : "its properties again"};
  }
  if (!facts.Has(has::kType))
    return {facts.IsRun() ? &rules::kEntityType : &rules::kProperties, "a type"};
  const Word type = facts.word();
  if (type == Word::kLayer && !facts.Has(has::kName)) return {&rules::kProperties, "a name"};
  if (type == Word::kWorkload && !facts.Has(has::kBackend))
    return {&rules::kProperties, "a backendId"};
  if (IsRunType(type) && !facts.Has(has::kOrigin))
    return {&rules::kProperties, "an execution_of link"};
  if ((type == Word::kLayer || type == Word::kWorkload) && !facts.Has(has::kParent))
    return {&rules::kProperties, "a parent"};
  // One that began before its inference could be reported has none.
  if (type == Word::kWorkloadExecution && !facts.Has(has::kParent) && lives_.HasOnlyOrphans())
    return {&rules::kProperties, "its inference as its parent"};
  return {};
}

void TimelineMeaning::EndPacket(const Place& packet) {
  for (const auto& [guid, offset, length, had] : fresh_) {
    const LooseEnd end{PlaceIn(packet, {offset, length}), had};
    if (!gaps_ && LackOf(guid, had).rule != nullptr) {
      until_pruning_ -= until_pruning_ > 0 ? 1 : 0;
      if (loose_.size() < kMaxKept) loose_.insert_or_assign(guid, end);
    }
    lives_.Review(guid, end.place);
  }
  fresh_.clear();
  if (until_pruning_ > 0) return;
  HasLooseEnds(0);
  // Most are tied up by the next packet, and a small map stays in the processor's cache.
  constexpr std::size_t kFew = 16;
  until_pruning_ = kFew + loose_.size() / 4;
}

// In a recording, reporting may have been off before a directory.
void TimelineMeaning::OnDirectory() {
  if (!complete_) Interrupt();
}

void TimelineMeaning::Interrupt() {
  loose_.clear();
  lives_.Interrupt();
}

bool TimelineMeaning::HasLooseEnds(std::uint64_t before_packet) {
  bool any = false;
  std::erase_if(loose_, [&](const auto& entry) {
    const Rule* const rule = gaps_ ? nullptr : LackOf(entry.first, entry.second.had).rule;
    any = any || (rule != nullptr && entry.second.place.packet < before_packet &&
                  !findings_.Failed(*rule));
    return rule == nullptr;
  });
  return any;
}

void TimelineMeaning::ReportLooseEnds(std::uint64_t before_packet) {
  if (gaps_) return;
  std::map<std::uint64_t, std::pair<Guid, LooseEnd>> by_offset;
  std::erase_if(loose_, [&](const auto& entry) {
    return entry.second.place.packet < before_packet &&
           (by_offset.emplace(entry.second.place.offset, entry), true);
  });
  for (const auto& [offset, entry] : by_offset) {
    const auto& [guid, end] = entry;
    const Lack lack = LackOf(guid, end.had);
    if (lack.rule == nullptr) continue;
    findings_.Fail(*lack.rule,
                   {fmt::format("{} ({:#x}) to get {}", Describe(GuidFacts{declared_.Find(guid)}),
                                guid, lack.what),
                    "That never came.", end.place});
  }
  lives_.ReportUnfinished(complete_);
}

}  // namespace pipecheck::conformance
