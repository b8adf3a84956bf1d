#include "conformance/scenario/declarations.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/scenario/arguments.h"

namespace pipecheck::conformance::scenario {
namespace {

constexpr std::size_t kMostDeclared = 4096;

template <typename Record>
Record& FindOrAdd(std::vector<Record>& records, const std::string& name) {
  const auto found = std::ranges::find(records, name, &Record::name);
  if (found != records.end()) return *found;
  Record& added = records.emplace_back();
  added.name = name;
  if constexpr (requires { added.uid; }) added.uid = static_cast<Uid>(records.size());
  return added;
}

// Gives how many cores the counter has.
std::uint32_t AddOwners(const Arguments& given, const std::string& category, CounterRecord& counter,
                        CounterDirectory& directory) {
  if (given.Has("set")) {
    SetRecord& set = FindOrAdd(directory.sets, given.Text("set"));
    ++set.count;
    counter.set = set.uid;
  }
  if (!given.Has("device") && !given.Has("cores")) return 1;
  DeviceRecord& device = FindOrAdd(directory.devices, given.Text("device", category));
  const auto cores = given.Whole("cores", UINT16_MAX, std::max<std::uint16_t>(device.cores, 1));
  if (cores == 0) given.Get("cores").RefuseFor("at least one core");
  if (device.cores != 0 && device.cores != cores) {
    given.place().Refuse(fmt::format("An earlier counter gave the device {} {} cores.",
                                     Quoted(device.name), device.cores));
  }
  device.cores = static_cast<std::uint16_t>(cores);
  counter.device = device.uid;
  return device.cores;
}

}  // namespace

CounterDirectory Declarations::Read(const Node& counters) {
  if (counters.items.size() > kMostDeclared)
    counters.Refuse(fmt::format("declare takes at most {} counters.", kMostDeclared));
  CounterDirectory directory;
  for (const Node* item : ItemsOf(counters)) Add(*item, directory);
  return directory;
}

void Declarations::Add(const Node& item, CounterDirectory& directory) {
  Arguments given = Arguments::Of(item, "A counter", DeclarationKeys());
  if (!item.is_map()) given.Add("name", item);
  const std::string& path = given.Text("name");
  const std::size_t slash = path.find('/');
  if (slash == std::string::npos || slash == 0 || slash + 1 == path.size())
    given.Get("name").RefuseFor("a category and a name, such as NPU/Cycles");
  const std::string category = path.substr(0, slash);
  CounterRecord counter{
      .counter_class = static_cast<CounterClass>(given.Word("class", 0)),
      .interpolation = static_cast<Interpolation>(given.Word("interpolation", 0)),
      .multiplier = given.Has("multiplier") ? ReadNumber(given.Get("multiplier")) : 1,
      .name = path.substr(slash + 1),
      .description = given.Text("description", "Declared by a scenario"),
      .units = given.Text("units", "")};
  const std::uint32_t cores = AddOwners(given, category, counter, directory);

  const std::string key = path + "\n" + given.Text("device", "") + "\n" + given.Text("set", "");
  const auto earlier = uids_.find(key);
  const bool keeps =
      earlier != uids_.end() && earlier->second.second + 1U - earlier->second.first == cores;
  const std::uint64_t first =
      given.Whole("uid", UINT16_MAX, keeps ? earlier->second.first : next_uid_);
  if (first + cores - 1 > UINT16_MAX) item.Refuse("This counter's uids would pass 65535.");
  counter.first_uid = static_cast<Uid>(first);
  counter.last_uid = static_cast<Uid>(first + cores - 1);
  for (const CategoryRecord& each : directory.categories) {
    for (const CounterRecord& other : each.counters) {
      if (other.first_uid > counter.last_uid || other.last_uid < counter.first_uid) continue;
      item.Refuse(fmt::format("This counter has a uid of {}. To send that on purpose, use send.",
                              Quoted(other.name)));
    }
  }
  uids_[key] = {counter.first_uid, counter.last_uid};
  next_uid_ = std::max(next_uid_, counter.last_uid + 1U);
  FindOrAdd(directory.categories, category).counters.push_back(std::move(counter));
}

}  // namespace pipecheck::conformance::scenario
