#include "reference/adapter/operations.h"

#include <future>
#include <stdexcept>
#include <vector>

namespace pipecheck::adapter {
namespace {

constexpr std::uint16_t kMaxBurstThreads = 256;

template <typename T>
const T& Named(const std::map<std::string, T>& known, const std::string& kind,
               const std::string& name) {
  const auto found = known.find(name);
  if (found == known.end()) throw std::runtime_error("there is no " + kind + " named " + name);
  return found->second;
}

void Check(pipecheck_status status) {
  if (status != PIPECHECK_OK) throw std::runtime_error(pipecheck_last_error());
}

std::string CounterName(const pipecheck_request& request) {
  return std::string(request.Text("category")) + "/" + request.Text("name");
}

std::uint16_t Short(const pipecheck_request& request, const std::string& key) {
  return static_cast<std::uint16_t>(request.Number(key, UINT16_MAX));
}

}  // namespace

bool Operations::Do(const std::string& op, pipecheck_request& request) {
  if (op == "add_counter") {
    AddCounter(request);
  } else if (op == "count" || op == "set") {
    const auto [counter, cores] = Named(counters_, "counter", CounterName(request));
    const auto core = static_cast<std::uint32_t>(request.Number("core", cores - 1));
    (op == "count" ? pipecheck_counter_add : pipecheck_counter_set)(counter,
                                                                    request.Number("value"), core);
  } else if (op == "add_device") {
    WithCores<pipecheck_device> device{.cores = Short(request, "cores")};
    Check(pipecheck_add_device(profiler_, request.Text("name"), device.cores, &device.handle));
    devices_[request.Text("name")] = device;
  } else if (op == "add_set") {
    pipecheck_set* set = nullptr;
    Check(pipecheck_add_set(profiler_, request.Text("name"), Short(request, "count"), &set));
    sets_[request.Text("name")] = set;
  } else if (op == "job") {
    const bool after = request.Chooses("phase", "before", "after");
    Check((after ? pipecheck_after_job : pipecheck_before_job)(profiler_,
                                                               request.Number("object_id")));
  } else if (op == "add_entity") {
    pipecheck_entity entity;
    Check(pipecheck_add_entity(profiler_, request.Text("name"), request.Text("type"), nullptr,
                               &entity));
    entities_[request.Text("name")] = entity;
  } else if (op == "events") {
    const std::uint64_t dropped = Burst(request);
    request.answer["dropped"] = dropped;
  } else {
    return false;
  }
  return true;
}

void Operations::AddCounter(const pipecheck_request& request) {
  const auto [device, cores] = Named(devices_, "device", request.Text("device"));
  const auto multiplier = request.fields.find("multiplier");
  const bool scaled = multiplier != request.fields.end();
  if (scaled && (!multiplier->is_number() || *multiplier == 0))
    throw std::runtime_error("multiplier must be a number, and not zero");
  const pipecheck_counter_spec spec{
      .category = request.Text("category"),
      .name = request.Text("name"),
      .description = request.Text("description"),
      .units = request.Text("units"),
      .counter_class =
          request.Chooses("class", "delta", "absolute") ? PIPECHECK_ABSOLUTE : PIPECHECK_DELTA,
      .interpolation =
          request.Chooses("interpolation", "linear", "step") ? PIPECHECK_STEP : PIPECHECK_LINEAR,
      .multiplier = scaled ? multiplier->get<double>() : 1,
      .device = device,
      .set = Named(sets_, "set", request.Text("set"))};
  pipecheck_counter* counter = nullptr;
  Check(pipecheck_add_counter(profiler_, &spec, &counter));
  counters_[CounterName(request)] = {counter, cores};
}

std::uint64_t Operations::Burst(const pipecheck_request& request) {
  const pipecheck_entity entity = Named(entities_, "entity", request.Text("entity"));
  const std::uint64_t count = request.Number("count");
  pipecheck_event_class tick;
  Check(pipecheck_add_event_class(profiler_, "tick", &tick));
  const auto record = [&] {
    std::uint64_t dropped = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
      if (pipecheck_try_record(profiler_, &entity, tick, PIPECHECK_NOW) == 0) ++dropped;
    }
    return dropped;
  };
  std::vector<std::future<std::uint64_t>> threads(request.Number("threads", kMaxBurstThreads));
  for (auto& thread : threads) thread = std::async(std::launch::async, record);
  std::uint64_t dropped = 0;
  for (auto& thread : threads) dropped += thread.get();
  return dropped;
}

}  // namespace pipecheck::adapter
