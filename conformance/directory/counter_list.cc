#include "conformance/directory/counter_list.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/json_fields.h"

namespace pipecheck::conformance {

inline void Fields(auto& io, ListedCounter& counter) {
  io.Required("category", counter.category);
  io.Required("name", counter.name);
  io.Optional("device", counter.device);
  io.Optional("set", counter.set);
  io.Optional("units", counter.units);
}

namespace {

constexpr std::uint32_t kListVersion = 1;

struct ByIdentity {
  bool operator()(const ListedCounter& a, const ListedCounter& b) const {
    return std::tie(a.category, a.name, a.device, a.set) <
           std::tie(b.category, b.name, b.device, b.set);
  }
};
using CounterIndex = std::set<ListedCounter, ByIdentity>;

std::map<Uid, std::string> NamesByUid(const auto& records) {
  std::map<Uid, std::string> names{{0, ""}};
  for (const auto& record : records) names.emplace(record.uid, record.name);
  return names;
}

std::string Called(const ListedCounter& counter) {
  std::string text = fmt::format(R"("{}" in "{}")", counter.name, counter.category);
  if (!counter.device.empty()) text += fmt::format(R"( on "{}")", counter.device);
  if (!counter.set.empty()) text += fmt::format(R"( of the set "{}")", counter.set);
  return text;
}

std::string FirstFew(const std::vector<std::string>& items, std::string_view separator) {
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(items), 5);
  std::string text = fmt::to_string(fmt::join(items.begin(), items.begin() + shown, separator));
  if (shown == std::ssize(items)) return text;
  return fmt::format("{}{}and {} more", text, separator, std::ssize(items) - shown);
}

}  // namespace

CounterList ListCounters(const CounterDirectory& directory) {
  auto devices = NamesByUid(directory.devices);
  auto sets = NamesByUid(directory.sets);
  CounterIndex sorted;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& each : category.counters) {
      sorted.insert({category.name, each.name, devices[each.device], sets[each.set], each.units});
    }
  }
  return {sorted.begin(), sorted.end()};
}

std::string WriteCounterList(const CounterList& counters) {
  trace::FieldWriter file;
  file.Required("format_version", kListVersion);
  file.Required("counters", counters);
  return file.json.dump(2) + "\n";
}

CounterList ReadCounterList(std::string_view text) {
  const trace::JsonIn json = trace::ParseJson(text);
  const trace::JsonPlace root{.json = json, .strict = true};
  trace::FieldReader file(root);
  const trace::JsonPlace version = file.Get("format_version");
  if (version.Unsigned(UINT32_MAX) != kListVersion) version.Refuse("1");
  CounterList counters;
  file.Required("counters", counters);
  file.Finish();

  CounterIndex seen;
  for (const ListedCounter& counter : counters) {
    if (seen.insert(counter).second) continue;
    throw std::runtime_error(
        fmt::format("counters[{}]: {} is listed twice", seen.size(), Called(counter)));
  }
  return counters;
}

std::optional<Breach> CompareCounters(const CounterList& expected, const CounterList& actual) {
  CounterIndex unlisted(actual.begin(), actual.end());
  std::vector<std::string> changes;
  bool lost = false;
  for (const ListedCounter& counter : expected) {
    const auto found = unlisted.extract(counter);
    if (!found) {
      lost = true;
      changes.push_back(Called(counter) + " is missing");
    } else if (found.value().units != counter.units) {
      changes.push_back(fmt::format(R"({} has the units "{}", not "{}")", Called(counter),
                                    found.value().units, counter.units));
    }
  }
  if (changes.empty()) return std::nullopt;

  Breach breach{"every listed counter, with its units", FirstFew(changes, "; ") + "."};
  if (lost && !unlisted.empty()) {
    std::vector<std::string> names;
    for (const ListedCounter& counter : unlisted) names.push_back(Called(counter));
    breach.hint = "A new name. The list does not have " + FirstFew(names, ", ") + ".";
  }
  return breach;
}

}  // namespace pipecheck::conformance
