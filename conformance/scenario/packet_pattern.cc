#include "conformance/scenario/packet_pattern.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "conformance/scenario/arguments.h"
#include "conformance/scenario/suggest.h"
#include "reference/trace/record_json.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

struct PacketShape {
  PacketType type{};
  std::string name{};
  nlohmann::json fields = nlohmann::json::object();  // All that it can have.
};

// Together they have every field, and an item in every list.
std::vector<Packet> FullPackets() {
  const std::vector<CounterValue> values(1);
  return {Metadata{.magic = 0, .versions = FullVersionTable()},
          Acknowledgement{},
          CounterDirectory{{DeviceRecord{}}, {SetRecord{}}, {{"", {CounterRecord{}}, 1, 1}}},
          DirectoryRequest{},
          PeriodicSelection{},
          PeriodicSelection{.empty = true},
          JobSelection{},
          JobSelection{.empty = true},
          ActivateTimeline{},
          DeactivateTimeline{},
          PeriodicCapture{0, values},
          JobCapture{.values = values},
          StandardTimelineDirectory(),
          TimelineMessages{{Label{}, Entity{}, EventClass{0, 1}, Relationship{}, Event{},
                            CustomMessage{0, {std::uint64_t{0}, std::string()}}}},
          RawPacket{MakePacketType(0, 0x3ff)}};
}

// In the order of Packet's alternatives.
const std::vector<PacketShape>& Shapes() {
  static const std::vector<PacketShape> kShapes = [] {
    std::vector<PacketShape> shapes(std::variant_size_v<Packet>);
    for (const Packet& packet : FullPackets()) {
      PacketShape& shape = shapes[packet.index()];
      shape.fields.update(nlohmann::json::parse(trace::ToJsonLine({packet})));
      shape.type = TypeOf(packet);
      shape.name = shape.fields["type"];
    }
    return shapes;
  }();
  return kShapes;
}

bool IsRange(const Node& pattern) {
  return pattern.Find("min") != nullptr || pattern.Find("max") != nullptr;
}

void CheckNames(const nlohmann::json& shape, const Node& given, const std::string& owner,
                const std::vector<std::string>& extra) {
  if (shape.is_array()) {
    nlohmann::json any;
    for (const nlohmann::json& item : shape) {
      if (item.is_object()) any.update(item);
    }
    if (!given.is_list()) given.RefuseFor("a list for " + owner);
    for (const NodeRef& item : given.items) CheckNames(any, *item, owner, {});
    return;
  }
  if (!shape.is_object()) return;
  if (!given.is_map()) given.RefuseFor("fields with their values for " + owner);
  for (std::size_t i = 0; i < given.keys.size(); ++i) {
    const Node& key = *given.keys[i];
    if (std::ranges::count(extra, key.text) != 0) continue;
    if (shape.contains(key.text)) {
      CheckNames(shape[key.text], *given.items[i], key.text, {});
      continue;
    }
    std::vector<std::string> names;
    for (auto field = shape.begin(); field != shape.end(); ++field) names.push_back(field.key());
    key.Refuse(
        fmt::format("{} has no field {}.{}", owner, Quoted(key.text), Suggest(key.text, names)));
  }
}

// Traces and adapters write large numbers as strings.
std::string ScalarText(const nlohmann::json& value) {
  return value.is_string() ? trace::UnescapeBytes(value.get_ref<const std::string&>())
                           : value.dump();
}

bool FitsScalar(const nlohmann::json& value, const Node& pattern) {
  // A flag that is false is left out.
  if (value.is_boolean() || value.is_null()) return ParseFlag(pattern.text) == (value == true);
  const std::string text = ScalarText(value);
  if (text == pattern.text) return true;
  if (ParseWhole(text) && ParseWhole(pattern.text))
    return ParseWhole(text) == ParseWhole(pattern.text);
  return ParseNumber(text) && ParseNumber(text) == ParseNumber(pattern.text);
}

}  // namespace

const std::string& TypeName(const Packet& packet) { return Shapes()[packet.index()].name; }

std::vector<std::string> AllPacketNames() {
  std::vector<std::string> names(Shapes().size());
  std::ranges::transform(Shapes(), names.begin(), &PacketShape::name);
  return names;
}

std::vector<std::string> PacketNames(Side sender) {
  std::vector<std::string> names;
  for (const PacketShape& shape : Shapes()) {
    if (!IsKnown(shape.type) || IsSentBy(shape.type, sender)) names.push_back(shape.name);
  }
  return names;
}

void CheckFieldNames(const std::string& type, const Node& fields,
                     const std::vector<std::string>& extra) {
  CheckNames(std::ranges::find(Shapes(), type, &PacketShape::name)->fields, fields, type, extra);
}

void CheckRanges(const Node& pattern) {
  if (IsRange(pattern)) return void(ReadRange(pattern));
  for (const NodeRef& item : pattern.items) CheckRanges(*item);
}

bool Fits(const nlohmann::json& value, const Node& pattern) {
  if (pattern.is_list()) {
    const auto is_there = [&](const NodeRef& wanted) {
      return std::any_of(value.begin(), value.end(),
                         [&](const nlohmann::json& item) { return Fits(item, *wanted); });
    };
    return value.is_array() &&
           (pattern.items.empty() ? value.empty() : std::ranges::all_of(pattern.items, is_there));
  }
  if (IsRange(pattern)) {
    const std::optional<double> number = ParseNumber(ScalarText(value));
    return number && ReadRange(pattern).Has(*number);
  }
  if (pattern.is_scalar()) return !value.is_structured() && FitsScalar(value, pattern);
  if (!pattern.is_map()) return value.is_null();
  if (!value.is_object()) return false;
  static const nlohmann::json kAbsent;
  for (std::size_t i = 0; i < pattern.keys.size(); ++i) {
    const auto field = value.find(pattern.keys[i]->text);
    if (!Fits(field != value.end() ? *field : kAbsent, *pattern.items[i])) return false;
  }
  return true;
}

}  // namespace pipecheck::conformance::scenario
