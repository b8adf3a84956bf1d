#include "conformance/scenario/schema.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "conformance/scenario/vocabulary.h"

namespace pipecheck::conformance::scenario {
namespace {

using Schema = nlohmann::ordered_json;

Schema Defined(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Schema OfType(const char* type) { return {{"type", type}}; }
Schema ListOfItems(const Schema& item) { return {{"type", "array"}, {"items", item}}; }
Schema AnyOf(const std::vector<Schema>& choices) { return {{"anyOf", choices}}; }
Schema OneOrList(const Schema& item) { return AnyOf({item, ListOfItems(item)}); }
std::string StepOf(Side side) { return side == Side::kTarget ? "target_step" : "host_step"; }

Schema ValueOf(const Key& key, Side side) {
  Schema word = key.words.empty() ? OfType("string") : Schema{{"enum", key.words}};
  switch (key.type) {
    case Type::kFlag:
      return OfType("boolean");
    case Type::kWhole:
      return Defined("whole");
    case Type::kWholes:
      return OneOrList(Defined("whole"));
    case Type::kNumber:
      return OfType("number");
    case Type::kTime:
      return Defined("time");
    case Type::kText:
      return Defined("text");
    case Type::kWord:
      return word;
    case Type::kWords:
      return OneOrList(word);
    case Type::kRange:
      return Defined("range");
    case Type::kTimeRange:
      return Defined("time_range");
    case Type::kAlive:
      return AnyOf({Schema{{"enum", Schema::array({"alive", true})}}, Defined("time")});
    case Type::kCounter:
      return Defined("counter");
    case Type::kCounters:
      return OneOrList(Defined("counter"));
    case Type::kValues:
      return Defined("values");
    case Type::kDeclarations:
      return OneOrList(Defined("declaration"));
    case Type::kPattern:
      return Defined("entity");
    case Type::kObject:
      return AnyOf({OfType("object"), OfType("string")});
    case Type::kSteps:
      break;
  }
  return ListOfItems(Defined(StepOf(side)));
}

// A reference may have no siblings.
Schema WithHelp(const Schema& value, const std::string& help) {
  Schema all{{"description", help}};
  all.update(value.contains("$ref") ? Schema{{"allOf", Schema::array({value})}} : value);
  return all;
}

Schema ObjectOf(const Keys& keys, Side side = Side::kTarget) {
  Schema object{{"type", "object"}, {"additionalProperties", false}};
  for (const Key& key : keys)
    object["properties"][key.name] = WithHelp(ValueOf(key, side), key.help);
  return object;
}

Schema RangeOf(const Schema& end) {
  Schema ends = ObjectOf(RangeKeys());
  for (const Key& key : RangeKeys()) ends["properties"][key.name] = WithHelp(end, key.help);
  return AnyOf({end, ends});
}

// Its keys are defined once, and may stand inside its value or beside its name.
Schema DefineStep(const StepForm& form, Schema& definitions) {
  const std::string name = StepOf(form.side) + "_" + form.name;
  definitions[name] = ObjectOf(form.keys, form.side);
  std::vector<Schema> values{OfType("null"), Defined(name)};
  const auto main = std::ranges::find(form.keys, form.main, &Key::name);
  if (main != form.keys.end()) values.push_back(ValueOf(*main, form.side));
  Schema step{{"type", "object"},
              {"required", Schema::array({form.name})},
              {"additionalProperties", false}};
  step["properties"][form.name] = WithHelp(AnyOf(values), form.help);
  for (const Key& key : form.keys)
    step["properties"][key.name] = Defined(name + "/properties/" + key.name);
  return step;
}

Schema Definitions() {
  Schema all;
  all["whole"] = AnyOf({Schema{{"type", "integer"}, {"minimum", 0}},
                        Schema{{"type", "string"}, {"pattern", "^([0-9]+|0[xX][0-9a-fA-F]+)$"}}});
  all["text"] = {{"type", Schema::array({"string", "number", "boolean"})}};
  all["time"] =
      AnyOf({Schema{{"type", "string"}, {"pattern", "^[0-9.]+ *(ns|us|\u00b5s|ms|s|min)$"}},
             Schema{{"const", 0}}});
  all["range"] = RangeOf(OfType("number"));
  all["time_range"] = RangeOf(Defined("time"));
  all["counter"] = AnyOf({OfType("string"), OfType("integer"), ObjectOf(CounterKeys())});
  all["values"] = AnyOf({Schema{{"type", "object"}, {"additionalProperties", Defined("whole")}},
                         ListOfItems(ObjectOf(ValueKeys()))});
  all["declaration"] = AnyOf({OfType("string"), ObjectOf(DeclarationKeys())});
  Schema properties{{"type", "object"}, {"additionalProperties", Defined("text")}};
  properties["properties"]["parent"] = WithHelp(Defined("entity"), "Its parent.");
  properties["properties"]["of"] = WithHelp(Defined("entity"), "What it is a run of.");
  all["entity"] = AnyOf({Defined("text"), properties});
  for (const Side side : {Side::kTarget, Side::kHost}) {
    std::vector<std::string> names;
    std::vector<Schema> steps(1);
    for (const StepForm& form : StepForms()) {
      if (form.side != side) continue;
      names.push_back(form.name);
      steps.push_back(DefineStep(form, all));
    }
    steps.front() = {{"enum", names}};
    all[StepOf(side)] = AnyOf(steps);
  }
  return all;
}

}  // namespace

std::string SchemaText() {
  Schema root{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", "A pipecheck scenario"},
              {"required", Schema::array({"steps"})}};
  root.update(ObjectOf(HeadingKeys()));
  root["properties"]["steps"].erase("items");
  root["if"]["required"] = Schema::array({"side"});
  root["if"]["properties"]["side"]["const"] = "host";
  root["then"]["properties"]["steps"] = ListOfItems(Defined(StepOf(Side::kHost)));
  root["else"]["properties"]["steps"] = ListOfItems(Defined(StepOf(Side::kTarget)));
  root["definitions"] = Definitions();
  return root.dump(1) + "\n";
}

}  // namespace pipecheck::conformance::scenario
