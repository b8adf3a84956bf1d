#include "reference/target_c/boundary.h"

using namespace pipecheck;
using namespace pipecheck::target;
using namespace pipecheck::target_c;

namespace {

CounterSpec ToSpec(const pipecheck_counter_spec& given) {
  CounterSpec spec{
      .category = Text(given.category),
      .name = Text(given.name),
      .description = Text(given.description),
      .units = Text(given.units),
      .counter_class = ToTwin(given.counter_class, CounterClass::kAbsolute, "counter_class"),
      .interpolation = ToTwin(given.interpolation, Interpolation::kStep, "interpolation")};
  if (given.multiplier != 0) spec.multiplier = given.multiplier;
  if (given.device != nullptr) spec.device = *given.device;
  if (given.set != nullptr) spec.set = *given.set;
  spec.bits = given.bits;
  if (given.read != nullptr) {
    spec.read = [read = given.read, context = given.context](std::uint32_t core) {
      return read(context, core);
    };
  }
  return spec;
}

pipecheck_status CaptureJob(pipecheck_profiler* profiler, JobPhase phase, uint64_t object_id) {
  return Guard([&] {
    Need(profiler, "profiler").profiler.CaptureJob(phase, object_id);
    return PIPECHECK_OK;
  });
}

}  // namespace

pipecheck_status pipecheck_add_device(pipecheck_profiler* profiler, const char* name,
                                      uint16_t cores, pipecheck_device** device) {
  return Guard([&] {
    Need(device, "device") = nullptr;
    auto& self = Need(profiler, "profiler");
    return Keep(self.devices, *device, [&] {
      return self.profiler.AddDevice({Text(name), cores});
    });
  });
}

pipecheck_status pipecheck_add_set(pipecheck_profiler* profiler, const char* name, uint16_t count,
                                   pipecheck_set** set) {
  return Guard([&] {
    Need(set, "set") = nullptr;
    auto& self = Need(profiler, "profiler");
    return Keep(self.sets, *set, [&] { return self.profiler.AddSet({Text(name), count}); });
  });
}

pipecheck_status pipecheck_add_counter_sized(size_t spec_size, pipecheck_profiler* profiler,
                                             const pipecheck_counter_spec* spec,
                                             pipecheck_counter** counter) {
  return Guard([&] {
    Need(counter, "counter") = nullptr;
    auto& self = Need(profiler, "profiler");
    return Keep(self.counters, *counter, [&] {
      return self.profiler.AddCounter(ToSpec(Widen(Need(spec, "spec"), spec_size, "spec")));
    });
  });
}

void pipecheck_counter_add(pipecheck_counter* counter, uint64_t amount, uint32_t core) {
  if (counter != nullptr) counter->Add(amount, core);
}

void pipecheck_counter_subtract(pipecheck_counter* counter, uint64_t amount, uint32_t core) {
  if (counter != nullptr) counter->Subtract(amount, core);
}

void pipecheck_counter_set(pipecheck_counter* counter, uint64_t value, uint32_t core) {
  if (counter != nullptr) counter->Set(value, core);
}

void pipecheck_counter_rebase(pipecheck_counter* counter, uint64_t total, uint32_t core) {
  if (counter != nullptr) counter->Rebase(total, core);
}

int pipecheck_counter_selected(const pipecheck_counter* counter, uint32_t core) {
  return counter != nullptr && counter->selected(core) ? 1 : 0;
}

pipecheck_status pipecheck_before_job(pipecheck_profiler* profiler, uint64_t object_id) {
  return CaptureJob(profiler, JobPhase::kBefore, object_id);
}

pipecheck_status pipecheck_after_job(pipecheck_profiler* profiler, uint64_t object_id) {
  return CaptureJob(profiler, JobPhase::kAfter, object_id);
}
