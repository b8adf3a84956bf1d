// What profiling costs a program, and how well it keeps time, beside Debian's Arm NN.

#include <cmath>
#include <optional>
#include <thread>

#include "reference/bench/armnn_network.h"
#include "reference/bench/table.h"
#include "reference/bench/tally.h"
#include "reference/bench/workloads.h"

namespace pipecheck::bench {
namespace {

using namespace std::chrono_literals;

// A profiled program, as the two implementations have it in common.
struct Program {
  Endpoint endpoint;
  std::function<void()> (*load)(bool profiling);
  bool throws_if_behind = false;  // As Arm NN does once its few buffers are full.
};

std::function<void()> LoadOurNetwork(bool profiling) {
  const auto profiler = std::make_shared<Profiler>(
      ProfilerOptions{.endpoint = PrivateEndpoint().ToString(), .start = profiling});
  profiler->AddCounter({.category = "NPU", .name = "Jobs run"});
  Require(!profiling || profiler->WaitForHost(kPatience), "the host acknowledges");
  // Arm NN spends 10 messages on declaring its input and output workloads anew each time.
  return [profiler, network = Network(profiler->timeline())] { network.RunInference(5); };
}

Program Ours() { return {PrivateEndpoint(), LoadOurNetwork}; }

std::optional<Program> ArmNn() {
#ifdef ARMNN_BACKENDS_DIR
  return Program{Endpoint{}, LoadArmNnNetwork, true};
#else
  return std::nullopt;
#endif
}

constexpr std::size_t kRounds = 51;
constexpr std::size_t kInferencesPerRound = 20;
constexpr std::size_t kEventsPerInference = 2 * (kLayers + 3);

// What the thread does for 1 ms between inferences.
using Pause = std::function<void()>;

void Spin() {
  const TimePoint end = SystemClock().Now() + 1ms;
  while (SystemClock().Now() < end) {
  }
}

void Sleep() { std::this_thread::sleep_for(1ms); }

double TimeOneInference(const std::function<void()>& run, const Pause& pause) {
  std::vector<double> means(kRounds);
  for (double& mean : means) {
    for (std::size_t done = 0; done < kInferencesPerRound; ++done) {
      mean += Nanoseconds(std::cref(run)) / kInferencesPerRound;
      pause();
    }
  }
  return Median(means);
}

struct Overhead {
  double messages = 0;     // Per inference.
  double nanoseconds = 0;  // Per message.
};

Overhead MeasureOverhead(const Program& program, const Pause& pause) {
  const double off = TimeOneInference(program.load(false), pause);
  TallyHost host(program.endpoint, {.counters = false});
  const auto run = program.load(true);
  run();
  const Tally before = host.Await([](auto& tally) { return tally.events >= kEventsPerInference; });
  std::size_t recorded = before.events;
  const auto caught_up = [&](const Tally& tally) { return tally.events >= recorded; };
  const double on = TimeOneInference(run, [&] {
    recorded += kEventsPerInference;
    pause();
    if (program.throws_if_behind) host.Await(caught_up);
  });
  const double messages = static_cast<double>(host.Await(caught_up).messages - before.messages) /
                          (kRounds * kInferencesPerRound);
  return {messages, (on - off) / messages};
}

// In percent of the period.
double MeasurePeriodError(const Program& program) {
  constexpr Duration kPeriod = 10ms;
  TallyHost host(program.endpoint, {.period = 10ms, .timeline = false});
  const auto keep_loaded = program.load(true);
  const std::vector<std::uint64_t> times =
      host.Await([](auto& tally) { return tally.capture_times.size() > 1000; }).capture_times;
  const auto span = static_cast<double>(times.back() - times.front());
  return 100 * (span / static_cast<double>((times.size() - 1) * kPeriod.count()) - 1);
}

Row CompareOverhead(const char* work, const Pause& pause) {
  const Overhead ours = MeasureOverhead(Ours(), pause);
  Row row{.work = work,
          .measured = fmt::format("{:.1f} ns added for each of {:.0f} messages", ours.nanoseconds,
                                  ours.messages),
          .beside = "Arm NN is not installed"};
  if (const auto arm_nn = ArmNn()) {
    const Overhead theirs = MeasureOverhead(*arm_nn, pause);
    const double ratio = ours.nanoseconds / theirs.nanoseconds;
    row.beside = fmt::format("Arm NN: {:.0f} ns for each of {:.0f}; ratio {:.3f}",
                             theirs.nanoseconds, theirs.messages, ratio);
    row.goal = "ratio at most 0.1";
    row.met = ratio <= 0.1;
  }
  return row;
}

}  // namespace

void TimeInference(Table& table) {
  table.Add(CompareOverhead("Profile an inference of 10 layers, on a busy thread", Spin));
  table.Add(CompareOverhead("The same on a thread that has just slept", Sleep));
}

void TimeCapturePeriod(Table& table) {
  const double error = MeasurePeriodError(Ours());
  const auto arm_nn = ArmNn();
  table.Add({.work = "Keep a capture period of 10 ms for 10 s",
             .measured = fmt::format("mean {:+.3f}%", error),
             .beside = arm_nn ? fmt::format("Arm NN: {:+.3f}%", MeasurePeriodError(*arm_nn))
                              : "Arm NN is not installed",
             .goal = "within 0.1%",
             .met = std::abs(error) <= 0.1});
}

}  // namespace pipecheck::bench
