#include "conformance/scenario/arguments.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/scenario/suggest.h"

namespace pipecheck::conformance::scenario {
namespace {

std::size_t PositionAmong(const std::vector<std::string>& words, const Node& node,
                          const std::string& key) {
  const auto found = std::ranges::find(words, Lowered(ReadText(node)));
  if (found == words.end())
    node.Refuse(
        fmt::format("{} can't be {}.{}", key, Quoted(node.text), Suggest(node.text, words)));
  return found - words.begin();
}

}  // namespace

Arguments Arguments::Of(const Node& map, std::string owner, const Keys& keys) {
  Arguments arguments(map, std::move(owner), keys);
  for (std::size_t i = 0; i < map.keys.size(); ++i) arguments.Add(*map.keys[i], *map.items[i]);
  return arguments;
}

void Arguments::Add(const Node& key, const Node& value) {
  if (std::ranges::count(keys_, key.text, &Key::name) == 0) {
    const bool lacks_space = key.text.find(':') != std::string::npos;
    if (ParseWhole(key.text)) key.Refuse("Write a number without commas.");
    key.Refuse(fmt::format(
        "{} has no key {}.{}", owner_, Quoted(key.text),
        lacks_space ? " Put a space after the colon." : Suggest(key.text, NamesOf(keys_))));
  }
  // The parser gives a missing value the line of whatever follows it.
  if (value.kind == Node::Kind::kNull) key.Refuse(key.text + " has no value.");
  Add(key.text, value);
}

void Arguments::Add(const std::string& key, const Node& value) {
  const bool is_new = given_.emplace(key, &value).second;
  if (!is_new) value.Refuse(Quoted(key) + " is given twice.");
}

const Node& Arguments::Get(const std::string& key) const {
  if (!Has(key)) place_.Refuse(fmt::format("{} needs {}.", owner_, Quoted(key)));
  return *given_.at(key);
}

std::vector<std::string> Arguments::given() const {
  std::vector<std::string> keys;
  keys.reserve(given_.size());
  for (const auto& [key, value] : given_) keys.push_back(key);
  return keys;
}

bool Arguments::Flag(const std::string& key, bool usual) const {
  if (!Has(key)) return usual;
  const std::optional<bool> flag = ParseFlag(Get(key).text);
  if (!flag) Get(key).RefuseFor("true or false");
  return *flag;
}

std::uint64_t Arguments::Whole(const std::string& key, std::uint64_t most) const {
  return ReadWhole(Get(key), most);
}

std::uint64_t Arguments::Whole(const std::string& key, std::uint64_t most,
                               std::uint64_t usual) const {
  return Has(key) ? Whole(key, most) : usual;
}

Duration Arguments::Time(const std::string& key) const { return ReadTime(Get(key)); }

Duration Arguments::Time(const std::string& key, Duration usual, Duration most) const {
  return Has(key) ? ReadTime(Get(key), most) : usual;
}

const std::string& Arguments::Text(const std::string& key) const { return ReadText(Get(key)); }

std::string Arguments::Text(const std::string& key, const std::string& usual) const {
  return Has(key) ? Text(key) : usual;
}

const std::vector<std::string>& Arguments::WordsOf(const std::string& key) const {
  return std::ranges::find(keys_, key, &Key::name)->words;
}

std::size_t Arguments::Word(const std::string& key, std::size_t usual) const {
  return Has(key) ? PositionAmong(WordsOf(key), Get(key), key) : usual;
}

std::vector<std::size_t> Arguments::Words(const std::string& key) const {
  std::vector<std::size_t> positions;
  for (const Node* item : ItemsOf(Get(key)))
    positions.push_back(PositionAmong(WordsOf(key), *item, key));
  return positions;
}

std::vector<const Node*> ItemsOf(const Node& node) {
  if (!node.is_list()) return {&node};
  std::vector<const Node*> items(node.items.size());
  std::ranges::transform(node.items, items.begin(), [](const NodeRef& item) { return item.get(); });
  return items;
}

const std::string& ReadText(const Node& node) {
  if (!node.is_scalar()) node.RefuseFor("text, in quotes if it has a colon or brackets");
  return node.text;
}

std::uint64_t ReadWhole(const Node& node, std::uint64_t most) {
  const std::optional<std::uint64_t> whole = ParseWhole(node.text);
  if (!whole || *whole > most) node.RefuseFor(fmt::format("a whole number from 0 to {}", most));
  return *whole;
}

double ReadNumber(const Node& node) {
  const std::optional<double> number = ParseNumber(node.text);
  if (!number) node.RefuseFor("a number, such as 1000 or 0.5");
  return *number;
}

Duration ReadTime(const Node& node, Duration most) {
  const std::optional<Duration> time = ParseTime(node.text);
  if (!time) node.RefuseFor("a time with its unit, such as 250us, 10ms or 1.5s");
  if (*time > most) node.RefuseFor("a time of at most " + TimeText(most));
  return *time;
}

Range ReadRange(const Node& node, bool of_times) {
  const auto end = [&](const Node& value) {
    return of_times ? static_cast<double>(ReadTime(value, Duration::max()).count())
                    : ReadNumber(value);
  };
  if (node.is_scalar()) return {end(node), end(node)};
  if (node.keys.empty()) node.RefuseFor("one value, or a range such as {min: 1, max: 9}");
  const Arguments ends = Arguments::Of(node, "A range", RangeKeys());
  Range range;
  if (ends.Has("min")) range.min = end(ends.Get("min"));
  if (ends.Has("max")) range.max = end(ends.Get("max"));
  if (range.min && range.IsAbove(*range.min)) node.Refuse("min is greater than max.");
  return range;
}

CounterName ReadCounter(const Node& node) {
  if (node.is_map()) return ReadCounter(Arguments::Of(node, "A counter", CounterKeys()));
  if (!node.is_scalar()) node.RefuseFor("a counter, such as NPU/Cycles");
  if (node.quoted || !ParseWhole(node.text)) return {node.text};
  return {.uid = static_cast<Uid>(ReadWhole(node, UINT16_MAX))};
}

CounterName ReadCounter(const Arguments& arguments) {
  if (arguments.Has("uid")) {
    for (const char* key : {"name", "device", "set", "core"}) {
      if (arguments.Has(key))
        arguments.Get(key).Refuse(fmt::format("Give uid or {}, not both.", key));
    }
    return {.uid = static_cast<Uid>(arguments.Whole("uid", UINT16_MAX))};
  }
  CounterName name{arguments.Text("name")};
  if (arguments.Has("device")) name.device = arguments.Text("device");
  if (arguments.Has("set")) name.set = arguments.Text("set");
  if (arguments.Has("core")) name.core = arguments.Whole("core", UINT16_MAX);
  return name;
}

}  // namespace pipecheck::conformance::scenario
