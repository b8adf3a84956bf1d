#include "conformance/generator/timeline_generator.h"

#include <algorithm>
#include <utility>

#include "conformance/generator/declaration_generator.h"

namespace pipecheck::conformance {

TimelineGenerator::TimelineGenerator(Dice& dice, const Row& row)
    : dice_(dice),
      directory_(StandardTimelineDirectory(row.Is("thread-ids", "8") ? 8 : 4)),
      scheme_(dice.Below(10)),
      has_guid_zero_(dice.OneIn(2)) {
  if (row.Is("declarations", "standard")) return;
  for (const std::uint32_t id : {5U, 6U, 0x100U, 0x80000000U, ~0U}) {
    if (dice.OneIn(2) && !own_declarations_.empty()) continue;
    // Its name may begin like a standard one.
    const std::string stem =
        dice.OneOf<const char*>({"own", "own", "declareLabel", "declareEvent"});
    Declaration own{id, stem + std::to_string(id), AnyText(dice, 70)};
    for (std::size_t count = dice.Below(6); count > 0; --count) {
      own.types += dice.OneOf({'p', 't', '@', 'I', 's'});
      own.arguments += (own.arguments.empty() ? "a" : ",a") + std::to_string(count);
    }
    own_declarations_.push_back(own);
    directory_.declarations.push_back(std::move(own));
  }
  if (dice.OneIn(4)) {
    for (Declaration& each : directory_.declarations) each.display_name = AnyText(dice, 70);
  }
  if (dice.OneIn(3)) dice.Shuffle(directory_.declarations);
  if (dice.OneIn(2)) Renumber();
}

void TimelineGenerator::DeclareEveryType() {
  own_declarations_.push_back({0, "ownNumbers", "", "ilLF", "a,b,c,d"});
  directory_.declarations.push_back(own_declarations_.back());
  Renumber();
}

void TimelineGenerator::Renumber() {
  for (auto id = static_cast<std::uint32_t>(directory_.declarations.size());
       Declaration & each : directory_.declarations) {
    each.id = --id;
    const auto own = std::ranges::find(own_declarations_, each.name, &Declaration::name);
    if (own != own_declarations_.end()) own->id = each.id;
  }
}

void TimelineGenerator::Redeclare() {
  directory_.thread_id_size = directory_.thread_id_size == 8 ? 4 : 8;
  for (Declaration& own : own_declarations_) {
    own.types += 'p';
    own.arguments += own.arguments.empty() ? "more" : ",more";
    *std::ranges::find(directory_.declarations, own.id, &Declaration::id) = own;
  }
  AddOwnMessage();
}

// Most schemes cross a boundary where a narrower type would make two GUIDs one.
Guid TimelineGenerator::NewGuid() {
  const std::uint64_t n = ++guids_;
  constexpr std::uint64_t kOne = 1;
  switch (scheme_) {
    case 0:
      return n * 0x9e3779b97f4a7c15 | kOne << 63;
    case 1:
      return (kOne << 32) - 30 + n;
    case 2:
      return (kOne << 53) - 30 + n;
    case 3:
      return (kOne << 63) - 30 + n;
    case 4:
      return -n;
    case 5:
      return n << 32;
    default:
      return n;
  }
}

Guid TimelineGenerator::LabelFor(const std::string& text) {
  const auto [entry, is_new] = labels_.try_emplace(text);
  if (is_new) entry->second = NewGuid();
  if (is_new || dice_.OneIn(30)) messages_.emplace_back(Label{entry->second, text});
  return entry->second;
}

Guid TimelineGenerator::ClassFor(const std::string& name) {
  const auto [entry, is_new] = classes_.try_emplace(name);
  if (is_new) {
    entry->second = NewGuid();
    messages_.emplace_back(EventClass{entry->second, LabelFor(name)});
  }
  return entry->second;
}

void TimelineGenerator::Link(RelationshipType type, Guid head, Guid tail, Guid attribute) {
  const Relationship link{type, NewGuid(), head, tail, attribute};
  for (int copies = dice_.OneIn(50) ? 2 : 1; copies > 0; --copies) messages_.emplace_back(link);
}

void TimelineGenerator::AddProperty(Guid entity, const std::string& key, const std::string& value) {
  const Guid tail = LabelFor(value);
  Link(RelationshipType::kLabel, entity, tail, LabelFor(key));
}

Guid TimelineGenerator::AddEntity(const char* type) {
  const Guid guid = std::exchange(has_guid_zero_, false) ? 0 : NewGuid();
  messages_.emplace_back(Entity{guid});
  AddProperty(guid, "type", type);
  if (dice_.OneIn(8)) AddProperty(guid, "colour", AnyText(dice_, 70));
  if (dice_.OneIn(4)) AddOwnMessage();
  return guid;
}

void TimelineGenerator::AddChild(Guid parent, Guid child) {
  Link(RelationshipType::kRetention, parent, child, dice_.OneIn(3) ? 0 : LabelFor("child"));
}

std::uint64_t TimelineGenerator::AnyThread() {
  const auto thread = dice_.OneOf<std::uint64_t>(
      {0, 1234, 0x80000000, 0x100000001, 0x7f12'3456'789a, std::uint64_t{1} << 63, UINT64_MAX});
  return directory_.thread_id_size == 8 ? thread : thread & UINT32_MAX;
}

void TimelineGenerator::AddEvent(Guid entity, const std::string& name) {
  const Event event{time_ += dice_.OneOf({0, 1, 1000}), AnyThread(), NewGuid()};
  messages_.emplace_back(event);
  Link(RelationshipType::kExecution, entity, event.guid, ClassFor(name));
}

void TimelineGenerator::AddOwnMessage() {
  if (own_declarations_.empty()) return;
  const Declaration& own = own_declarations_[dice_.Below(own_declarations_.size())];
  CustomMessage message{own.id};
  for (const char type : own.types) {
    if (type == 's') {
      message.arguments.emplace_back(AnyText(dice_, 70));
    } else {
      const bool wide = type == 'p' || type == '@' || type == 'l' || type == 'L';
      message.arguments.emplace_back(dice_.Any() & (wide ? UINT64_MAX : UINT32_MAX));
    }
  }
  messages_.emplace_back(std::move(message));
}

void TimelineGenerator::AddNetwork(std::size_t layers) {
  if (networks_.empty()) {
    std::vector<std::string> known(kWellKnownLabels.begin(), kWellKnownLabels.end());
    dice_.Shuffle(known);
    for (const std::string& text : known) LabelFor(text);
    ClassFor("start_of_life");
    ClassFor("end_of_life");
  }
  Network network{AddEntity("network")};
  AddProperty(network.guid, "processId", "1234");
  for (std::optional<Guid> previous; layers > 0; --layers) {
    const Guid layer = AddEntity("layer");
    AddProperty(layer, "name", AnyText(dice_, dice_.OneIn(20) ? 9000 : 300));
    AddChild(network.guid, layer);
    if (previous) Link(RelationshipType::kRetention, *previous, layer, LabelFor("connection"));
    previous = layer;
    const Guid workload = network.workloads.emplace_back(AddEntity("workload"));
    AddProperty(workload, "backendId", dice_.OneOf({"CpuRef", "Npu"}));
    AddChild(layer, workload);
  }
  networks_.push_back(std::move(network));
}

void TimelineGenerator::AddInference() {
  const Network& network = networks_[dice_.Below(networks_.size())];
  const auto begin = [&](const char* type, Guid of) {
    const Guid run = AddEntity(type);
    Link(RelationshipType::kRetention, of, run, LabelFor("execution_of"));
    AddEvent(run, "start_of_life");
    return run;
  };
  const Guid inference = begin("inference", network.guid);
  for (const Guid workload : network.workloads) {
    const Guid run = begin("workload_execution", workload);
    AddChild(inference, run);
    if (dice_.OneIn(5)) AddEvent(run, "checkpoint");
    AddEvent(run, "end_of_life");
  }
  AddEvent(inference, "end_of_life");
}

std::vector<TimelineMessages> TimelineGenerator::TakePackets() {
  // Links then come before their objects, and events out of order.
  if (dice_.OneIn(3)) dice_.Shuffle(messages_);
  const auto most = dice_.OneOf<std::size_t>({1, 7, 40, 40, 2000, 2000});
  std::vector<TimelineMessages> packets(1);
  for (TimelineMessage& message : std::exchange(messages_, {})) {
    if (packets.back().messages.size() >= most) packets.emplace_back();
    packets.back().messages.push_back(std::move(message));
  }
  if (dice_.OneIn(6)) packets.emplace_back();
  return packets;
}

}  // namespace pipecheck::conformance
