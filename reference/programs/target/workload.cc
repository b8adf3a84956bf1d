#include "reference/programs/target/workload.h"

#include <unistd.h>

#include <chrono>
#include <memory>
#include <string>

namespace pipecheck::target {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kFirstJobObject = 4096;
constexpr std::uint64_t kPagesPerInference = 96;

// Stands for firmware, which has its own counter ids and dates its own samples.
class Thermometer final : public Backend {
 public:
  static constexpr BackendCounterId kId = 0x700;

  void OnSelection(std::chrono::microseconds /*period*/,
                   const std::vector<BackendCounterId>& /*ids*/) override {}

  std::vector<BackendSample> Collect() override {
    const TimePoint now = SystemClock().Now();
    const auto tenths = static_cast<std::uint64_t>(450 + now.time_since_epoch() / 100ms % 50);
    return {{.time = now, .values = {{.id = kId, .value = tenths}}}};
  }
};

}  // namespace

Workload::Workload(Profiler& profiler, std::uint16_t threads) : profiler_(profiler) {
  AddCounters(threads);
  AddNetwork("classifier", {"conv1", "relu1", "pool1", "dense", "softmax"});
  AddNetwork("keyword spotter", {"mfcc", "lstm", "logits"});
  for (std::uint16_t core = 0; core < threads; ++core) {
    threads_.emplace_back([this, core](const std::stop_token& stop) { Run(stop, core); });
  }
}

void Workload::AddCounters(std::uint16_t cores) {
  const Device npu = profiler_.AddDevice({.name = "Reference NPU", .cores = cores});
  const CounterSet monitor = profiler_.AddSet({.name = "bus_monitor", .count = 2});
  inferences_ = profiler_.AddCounter({.category = "Runtime",
                                      .name = "Inferences run",
                                      .description = "Inferences that have finished",
                                      .interpolation = Interpolation::kStep});
  queue_depth_ = profiler_.AddCounter({.category = "Runtime",
                                       .name = "Queue depth",
                                       .description = "Inferences in progress",
                                       .counter_class = CounterClass::kAbsolute,
                                       .interpolation = Interpolation::kStep});
  cycles_ = profiler_.AddCounter({.category = "NPU",
                                  .name = "Active cycles",
                                  .description = "Cycles that a core spent on layers",
                                  .units = "cycles",
                                  .device = npu});
  stalls_ = profiler_.AddCounter({.category = "Memory_System",
                                  .name = "Stalls",
                                  .description = "Waits for the bus",
                                  .set = monitor});
  bus_traffic_ = profiler_.AddCounter({.category = "Memory_System",
                                       .name = "Bus traffic",
                                       .description = "Counted in beats of 16 bytes",
                                       .units = "bytes",
                                       .multiplier = 16,
                                       .set = monitor});
  memory_ = profiler_.AddCounter({.category = "Memory_System",
                                  .name = "Working memory",
                                  .description = "Counted in pages of 4 KiB",
                                  .units = "bytes",
                                  .counter_class = CounterClass::kAbsolute,
                                  .multiplier = 4096});
  profiler_.AddBackend(std::make_shared<Thermometer>(),
                       {{.id = Thermometer::kId,
                         .spec = {.category = "NPU",
                                  .name = "Temperature",
                                  .description = "Reported by the firmware",
                                  .units = "celsius",
                                  .counter_class = CounterClass::kAbsolute,
                                  .multiplier = 0.1}}});
}

void Workload::AddNetwork(std::string_view name, const std::vector<std::string_view>& layers) {
  Timeline& timeline = profiler_.timeline();
  Network network{.entity = timeline.AddEntity({.name = name, .type = "network"}),
                  .job_object = kFirstJobObject + networks_.size()};
  timeline.AddProperty(network.entity, "processId", std::to_string(getpid()));
  EntityRef previous;
  for (const std::string_view layer_name : layers) {
    const EntityRef layer =
        timeline.AddEntity({.name = layer_name, .type = "layer", .parent = network.entity});
    timeline.Link(previous, layer, LinkKind::kConnection);
    previous = layer;
    const EntityRef workload = timeline.AddEntity({.type = "workload", .parent = layer});
    timeline.AddProperty(workload, "backendId", "ReferenceNpu");
    const auto cycles =
        static_cast<std::uint32_t>(4'000'000 - network.steps.size() % 3 * 1'250'000);
    network.steps.push_back({.workload = workload, .cycles = cycles});
  }
  networks_.push_back(std::move(network));
}

void Workload::Run(const std::stop_token& stop, std::uint16_t core) {
  for (std::size_t turn = core; !stop.stop_requested(); ++turn) {
    Infer(networks_[turn % networks_.size()], core);
    std::this_thread::sleep_for(15ms);
  }
}

void Workload::Infer(const Network& network, std::uint16_t core) {
  Timeline& timeline = profiler_.timeline();
  profiler_.CaptureJob(JobPhase::kBefore, network.job_object);
  queue_depth_.Add(1);
  memory_.Add(kPagesPerInference);

  const Scope inference = timeline.Begin("inference", network.entity);
  for (const Step& step : network.steps) {
    const Scope execution = timeline.Begin("workload_execution", step.workload, inference.entity());
    std::this_thread::sleep_for(std::chrono::nanoseconds(step.cycles));  // A 1 GHz core.
    cycles_.Add(step.cycles, core);
    bus_traffic_.Add(step.cycles / 40);
    stalls_.Add(step.cycles / 9000);
  }

  memory_.Subtract(kPagesPerInference);
  queue_depth_.Subtract(1);
  inferences_.Add(1);
  profiler_.CaptureJob(JobPhase::kAfter, network.job_object);
}

}  // namespace pipecheck::target
