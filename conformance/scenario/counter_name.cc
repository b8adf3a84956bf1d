#include "conformance/scenario/counter_name.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/scenario/suggest.h"
#include "conformance/scenario/yaml.h"
#include "reference/trace/text.h"

namespace pipecheck::conformance::scenario {
namespace {

template <typename Records>
std::string OwnerName(const Records& records, Uid uid) {
  const auto found = std::ranges::find(records, uid, &Records::value_type::uid);
  return uid != 0 && found != records.end() ? found->name : "";
}

struct Declared {
  const CounterRecord* record;
  std::string path;
  std::string device;
  std::string set;
};

template <typename Wanted>
std::vector<Declared> CountersIn(const CounterDirectory& directory, Wanted wanted) {
  std::vector<Declared> all;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      std::string path = category.name + "/" + counter.name;
      if (!wanted(counter, path)) continue;
      all.push_back({&counter, std::move(path), OwnerName(directory.devices, counter.device),
                     OwnerName(directory.sets, counter.set)});
    }
  }
  return all;
}

std::vector<Declared> Namesakes(const CounterName& name, const CounterDirectory& directory) {
  return CountersIn(directory, [&](const CounterRecord& counter, const std::string& path) {
    return path == name.name || counter.name == name.name;
  });
}

std::vector<Declared> Candidates(const CounterName& name, const CounterDirectory& directory) {
  std::vector<Declared> all = Namesakes(name, directory);
  std::erase_if(all, [&](const Declared& each) {
    return name.device.value_or(each.device) != each.device ||
           name.set.value_or(each.set) != each.set;
  });
  return all;
}

std::string ListOf(const std::vector<Declared>& counters) {
  constexpr std::size_t kListed = 8;
  std::vector<std::string> texts;
  for (const Declared& each : counters) {
    if (texts.size() == kListed) break;
    texts.push_back(fmt::format("{{name: {}, device: {}{}}}", Quoted(each.path),
                                Quoted(each.device),
                                each.set.empty() ? "" : ", set: " + Quoted(each.set)));
  }
  return fmt::to_string(fmt::join(texts, " or "));
}

}  // namespace

FoundCounter FindCounter(const CounterName& name, const CounterDirectory& directory) {
  if (name.uid) {
    const CounterRecord* const record = directory.Find(*name.uid);
    return {{*name.uid}, record != nullptr ? *record : CounterRecord{}};
  }
  const std::vector<Declared> candidates = Candidates(name, directory);
  if (candidates.size() != 1) return {};
  FoundCounter found{.record = *candidates.front().record};
  for (std::uint32_t uid = found.record.first_uid; uid <= found.record.last_uid; ++uid) {
    if (!name.core || uid - found.record.first_uid == *name.core) found.uids.push_back(uid);
  }
  return found;
}

std::string WhyNotFound(const CounterName& name, const CounterDirectory& directory) {
  const std::vector<Declared> candidates = Candidates(name, directory);
  if (candidates.size() > 1) {
    return fmt::format("Several counters are named {}. Write {}.", Quoted(name.name),
                       ListOf(candidates));
  }
  if (candidates.size() == 1) {
    const CounterRecord& record = *candidates.front().record;
    return fmt::format("The counter {} has no core {}. Its last is {}.", Quoted(name.name),
                       name.core.value_or(0), record.last_uid - record.first_uid);
  }
  const std::string lack =
      fmt::format("There is no counter {}.", TextOf({Quoted(name.name), name.device, name.set}));
  if (const std::vector<Declared> namesakes = Namesakes(name, directory); !namesakes.empty())
    return fmt::format("{} Did you mean {}?", lack, ListOf(namesakes));
  std::vector<std::string> paths;
  for (Declared& each : CountersIn(directory, [](const auto&, const auto&) { return true; }))
    paths.push_back(std::move(each.path));
  return lack + (paths.empty() ? " None is declared." : Suggest(name.name, paths));
}

CounterName NameOfCounter(Uid uid, const CounterDirectory& directory) {
  const std::vector<Declared> owners =
      CountersIn(directory, [&](const CounterRecord& counter, const std::string& /*path*/) {
        return uid >= counter.first_uid && uid <= counter.last_uid;
      });
  for (const Declared& owner : owners) {
    // Other bytes would not come back from a YAML file as they are.
    const std::string all = owner.path + owner.device + owner.set;
    if (!std::ranges::all_of(all, [](char c) { return c >= ' ' && c <= '~'; })) continue;
    for (const CounterName& name : {CounterName{owner.path}, CounterName{owner.path, owner.device},
                                    CounterName{owner.path, owner.device, owner.set}}) {
      if (Candidates(name, directory).size() == 1) return name;
    }
  }
  return {.uid = uid};
}

std::string TextOf(const CounterName& name) {
  if (name.uid) return fmt::format("uid {}", *name.uid);
  std::string text = name.name;
  if (name.device) text += " of the device " + *name.device;
  if (name.set) text += " in the set " + *name.set;
  if (name.core) text += fmt::format(" on core {}", *name.core);
  return text;
}

}  // namespace pipecheck::conformance::scenario
