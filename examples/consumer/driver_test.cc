// Tests a target in process, against a scripted host.

#include <chrono>
#include <utility>

#include <gmock/gmock.h>
#include <pipecheck/mocks/matchers.h>
#include <pipecheck/mocks/memory_pair.h>
#include <pipecheck/mocks/scripted_peer.h>
#include <pipecheck/target/profiler.h>

using namespace pipecheck;
using namespace pipecheck::mocks;
using namespace std::chrono_literals;

TEST(Driver, ReportsItsQueueDepth) {
  auto pair = MakeMemoryPair();
  Profiler profiler({.connect = [&] { return std::move(pair.target); }});
  auto depth = profiler.AddCounter(
      {.category = "NPU", .name = "Queue depth", .counter_class = CounterClass::kAbsolute});
  depth.Set(42);

  ScriptedHost host(std::move(pair.host));
  EXPECT_THAT(host.Handshake(), HasCounter("Queue depth"));
  host.Send(PeriodicSelection{.period = 10ms, .uids = {depth.uid()}});
  EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(depth.uid(), 42));
}
