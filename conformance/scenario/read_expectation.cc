#include "conformance/scenario/read_expectation.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/rules/tolerances.h"
#include "conformance/scenario/packet_pattern.h"

namespace pipecheck::conformance::scenario {
namespace {

struct ExpectationForm {
  const char* key;
  Expectation::Kind kind;
  std::vector<std::string> others;  // The keys that go with it.
};

// The first whose key is given counts.
const std::vector<ExpectationForm>& ExpectationForms() {
  using enum Expectation::Kind;
  static const std::vector<ExpectationForm> kForms{
      {"silence", kSilence, {"packet", "fields", "counter", "counters", "since"}},
      {"packet", kPacket, {"fields", "counter", "counters", "count", "within", "for", "since"}},
      {"total", kTotal, {"counter", "within", "for", "since"}},
      {"level", kLevel, {"counter", "within", "for"}},
      {"rate", kRate, {"counter", "for"}},
      {"entity", kEntities, {"count", "within", "for", "since"}},
      {"run", kRuns, {"count", "duration", "within", "for", "since"}},
      {"line", kLine, {"count", "within", "for", "since"}},
      {"command", kCommand, {"within"}},
      {"alive", kAlive, {"for"}}};
  return kForms;
}

const ExpectationForm& FormOf(const Arguments& arguments) {
  const auto form = std::ranges::find_if(
      ExpectationForms(), [&](const ExpectationForm& each) { return arguments.Has(each.key); });
  if (form == ExpectationForms().end()) {
    arguments.place().Refuse(arguments.Has("counter")
                                 ? "Say what to expect of the counter: total, level or rate."
                                 : "expect needs one of packet, counter, entity, run, silence, "
                                   "alive, line and command.");
  }
  for (const std::string& key : arguments.given()) {
    if (key == form->key || key == "connection" || std::ranges::count(form->others, key) != 0)
      continue;
    arguments.Get(key).Refuse(
        fmt::format("{} does not go with {}, which takes: {}. To check more, add another expect.",
                    key, form->key, fmt::join(form->others, ", ")));
  }
  return *form;
}

// A word alone is the value of the property `main`.
EntityPattern ReadPattern(const Node& node, const char* main) {
  if (node.is_scalar()) return {{{main, node.text}}};
  if (!node.is_map()) node.RefuseFor("properties, such as {type: layer, name: conv1}");
  EntityPattern pattern;
  for (std::size_t i = 0; i < node.keys.size(); ++i) {
    const std::string& key = node.keys[i]->text;
    if (key == "parent" || key == "of") {
      (key == "of" ? pattern.of : pattern.parent).push_back(ReadPattern(*node.items[i], "name"));
    } else if (key == "duration" || key == "count" || key == "within") {
      node.keys[i]->Refuse(key + " is no property. Put it after the closing brace.");
    } else {
      pattern.properties[key] = ReadText(*node.items[i]);
    }
  }
  return pattern;
}

NodeRef ReadFields(const Node& node) {
  if (!node.is_map()) node.RefuseFor("fields with their values, such as {period_us: 10000}");
  CheckRanges(node);
  return std::make_shared<const Node>(node);
}

void ReadPacket(const Arguments& arguments, Side side, Expectation& expectation) {
  if (arguments.Has("packet")) expectation.packet = PacketNames(side)[arguments.Word("packet", 0)];
  if (!arguments.Has("fields")) return;
  if (expectation.packet.empty()) arguments.Get("fields").Refuse("fields needs a packet.");
  expectation.fields = ReadFields(arguments.Get("fields"));
  CheckFieldNames(expectation.packet, *expectation.fields);
}

Duration ReadLife(const Arguments& arguments) {
  const Node& node = arguments.Get("alive");
  if (Lowered(node.text) == "alive" || ParseFlag(node.text) == true)
    return arguments.Time("for", tolerance::kEnding.usual);
  if (!ParseTime(node.text))
    node.RefuseFor("alive, a time to stay alive, or keys such as {packet: job_capture}");
  if (arguments.Has("for")) node.Refuse("Give the time once: after alive, or after for.");
  return ReadTime(node);
}

}  // namespace

Expectation ReadExpectation(const Arguments& arguments, Side side) {
  using enum Expectation::Kind;
  const ExpectationForm& form = FormOf(arguments);
  Expectation expectation{form.kind};
  expectation.hold = arguments.Time("for", form.kind == kRate ? tolerance::kRateSpan : 0s);
  if (arguments.Has("within")) expectation.within = arguments.Time("within");
  if (arguments.Has("since")) {
    expectation.since = static_cast<Expectation::Since>(arguments.Word("since", 0));
    if (expectation.since == Expectation::Since::kSelection &&
        (form.kind != kTotal || side == Side::kHost))
      arguments.Get("since").Refuse("since: selection is for the total of a target's counter.");
  }
  if (arguments.Has("count")) expectation.range = ReadRange(arguments.Get("count"));
  if (arguments.Has("duration")) expectation.duration = ReadRange(arguments.Get("duration"), true);
  const bool of_values = form.kind == kTotal || form.kind == kLevel || form.kind == kRate;
  if (of_values || arguments.Has("counter"))
    expectation.counters.push_back(ReadCounter(arguments.Get("counter")));
  if (arguments.Has("counters")) {
    for (const Node* item : ItemsOf(arguments.Get("counters")))
      expectation.counters.push_back(ReadCounter(*item));
  }
  ReadPacket(arguments, side, expectation);

  const Node& main = arguments.Get(form.key);
  if (of_values) expectation.range = ReadRange(main);
  if (form.kind == kEntities) expectation.entity = ReadPattern(main, "name");
  if (form.kind == kRuns) expectation.entity = ReadPattern(main, "type");
  if (form.kind == kLine) expectation.fields = ReadFields(main);
  if (form.kind == kCommand) expectation.command = ReadText(main);
  if (form.kind == kAlive) expectation.hold = ReadLife(arguments);
  if (form.kind == kSilence) {
    expectation.hold = ReadTime(main);
    expectation.range = {.max = 0};
  }
  return expectation;
}

}  // namespace pipecheck::conformance::scenario
