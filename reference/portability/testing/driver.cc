// Makes every call of the C++ API, and prints how many of two registrations were accepted.

#include <cstdio>

#include <pipecheck/target/profiler.h>

int main() {
  using namespace pipecheck::target;
  Profiler profiler({.start = false, .on_error = [](const Error&) {}});
  const CounterSpec spec{.category = "NPU",
                         .name = "A name too long to be stored in place",
                         .device = profiler.AddDevice({"npu", 2}),
                         .set = profiler.AddSet({"pmu"})};
  const Counter counter = profiler.AddCounter(spec);
  std::printf("%d\n", int{counter.ok()} + int{profiler.AddCounter(spec).ok()});
  counter.Set(1);
  const DeviceClock clock = profiler.AddClock({.hz = 1e9});
  clock.Sync(0);
  profiler.Start();
  profiler.WaitForHost({});
  profiler.CaptureJob(pipecheck::JobPhase::kBefore, 1);

  Timeline& timeline = profiler.timeline();
  const EntityRef network = timeline.AddEntity();
  const Track core = timeline.AddTrack("core");
  Job job = timeline.Queue({}, "inference", network);
  job.Start(core, clock.ToTime(0));
  timeline.BeginOn(core, "step").End();
  timeline.Begin("step").End();
  timeline.Begin(timeline.AddLabel("step")).End();
  timeline.Record(network, timeline.AddEventClass("tick"));
  timeline.AddProperty(network, "key", "value");
  timeline.Link(network, job.entity());
  timeline.Remove(network);
  timeline.Commit();
  profiler.WaitUntilSent({});
  profiler.Stop();
  return int{profiler.IsRunning() || profiler.IsCapturing() || profiler.state() == State::kActive ||
             profiler.losses() != Losses{}};
}
