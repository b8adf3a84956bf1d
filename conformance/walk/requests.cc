#include "conformance/walk/requests.h"

#include <map>

#include <nlohmann/json.hpp>

namespace pipecheck::conformance::requests {

namespace {

using Json = nlohmann::ordered_json;

std::string Change(const char* op, const Counter& counter, int core, std::uint32_t value) {
  return Json{{"op", op},
              {"category", counter.category},
              {"name", counter.name},
              {"core", core},
              {"value", value}}
      .dump();
}

// Of the counters in that category: the one with the name, or all if that is null.
std::vector<Uid> Find(const CounterDirectory& directory, const std::string& category_name,
                      const std::string* name) {
  std::map<std::string, const CounterRecord*> by_name;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      if (category.name == category_name && (name == nullptr || counter.name == *name))
        by_name[counter.name] = &counter;
    }
  }
  std::vector<Uid> uids;
  for (const auto& [key, counter] : by_name) {
    for (std::uint32_t uid = counter->first_uid; uid <= counter->last_uid; ++uid)
      uids.push_back(uid);
  }
  return uids;
}

}  // namespace

std::string AddDevice(const std::string& name, int cores) {
  return Json{{"op", "add_device"}, {"name", name}, {"cores", cores}}.dump();
}

std::string AddSet(const std::string& name, int count) {
  return Json{{"op", "add_set"}, {"name", name}, {"count", count}}.dump();
}

std::string AddCounter(const Counter& counter) {
  Json request{
      {"op", "add_counter"},
      {"category", counter.category},
      {"name", counter.name},
      {"description", counter.description},
      {"class", counter.counter_class == CounterClass::kDelta ? "delta" : "absolute"},
      {"interpolation", counter.interpolation == Interpolation::kLinear ? "linear" : "step"},
      {"multiplier", counter.multiplier},
      {"units", counter.units}};
  if (!counter.device.empty()) request["device"] = counter.device;
  if (!counter.set.empty()) request["set"] = counter.set;
  return request.dump();
}

std::string Count(const Counter& counter, int core, std::uint32_t value) {
  return Change("count", counter, core, value);
}

std::string Set(const Counter& counter, int core, std::uint32_t value) {
  return Change("set", counter, core, value);
}

std::string Job(JobPhase phase, std::uint64_t object_id) {
  return Json{{"op", "job"},
              {"phase", phase == JobPhase::kBefore ? "before" : "after"},
              {"object_id", std::to_string(object_id)}}
      .dump();
}

std::string AddEntity(const std::string& name, const std::string& type) {
  return Json{{"op", "add_entity"}, {"name", name}, {"type", type}}.dump();
}

std::string Events(const std::string& entity, int threads, int count) {
  return Json{{"op", "events"}, {"entity", entity}, {"threads", threads}, {"count", count}}.dump();
}

std::vector<Uid> UidsOf(const CounterDirectory& directory, const Counter& counter) {
  return Find(directory, counter.category, &counter.name);
}

std::vector<Uid> UidsOf(const CounterDirectory& directory) {
  return Find(directory, Counter{}.category, nullptr);
}

}  // namespace pipecheck::conformance::requests
