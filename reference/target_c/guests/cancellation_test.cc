// The library in a thread that is cancelled.

#include <pthread.h>

#include <functional>
#include <map>

#include "pipecheck/c/target.h"
#include "reference/target_c/guests/counting_host.h"

namespace pipecheck::target {
namespace {

// Makes the call with a cancellation pending, and expects the thread to end of it. True if the call
// returned first.
bool ReturnsThoughCancelled(std::function<void()> call) {
  struct Task {
    std::function<void()> call;
    bool returned = false;
  } task{std::move(call)};
  const auto run = [](void* argument) -> void* {
    pthread_cancel(pthread_self());
    static_cast<Task*>(argument)->call();
    static_cast<Task*>(argument)->returned = true;
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, run, &task);
  pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);
  return task.returned;
}

TEST(Cancellation, WaitsUntilTheCallHasReturned) {
  for (int runs = 0; runs < 10; ++runs) {
    CountingHost host;
    const std::string endpoint = host.endpoint();
    const pipecheck_options options{.endpoint = endpoint.c_str(),
                                    .when_full = PIPECHECK_BLOCK,
                                    .buffer_size = 512,
                                    .buffer_count = 1,
                                    .peer_user = "root",
                                    .stop_timeout_ms = 60000};
    pipecheck_profiler* profiler = nullptr;
    EXPECT_TRUE(ReturnsThoughCancelled([&] {
      pipecheck_create(&options, &profiler);
      pipecheck_start(profiler);
    }));
    ASSERT_EQ(pipecheck_wait_for_host(profiler, 60000), PIPECHECK_OK);
    EXPECT_TRUE(ReturnsThoughCancelled([&] {
      pipecheck_entity run;
      for (int i = 0; i < 500; ++i) {
        pipecheck_begin(profiler, "inference", nullptr, nullptr, PIPECHECK_NOW, &run);
        pipecheck_end(profiler, &run, PIPECHECK_NOW);
      }
      pipecheck_wait_until_sent(profiler, 60000);
      if (runs % 2 == 0) pipecheck_stop(profiler);
      pipecheck_destroy(profiler);
    }));
    EXPECT_EQ(host.AwaitEnd().events, 1000);
  }
}

TEST(Cancellation, DoesNotActInACallback) {
  Profiler profiler({.start = false, .on_error = [](const Error&) { pthread_testcancel(); }});
  EXPECT_TRUE(ReturnsThoughCancelled([&] { profiler.AddSet({}); }));
}

TEST(Cancellation, EndsAWaitForAHostAndLeavesTheProfilerWhole) {
  CountingHost host;
  Profiler profiler({.endpoint = host.endpoint(), .start = false});
  EXPECT_FALSE(ReturnsThoughCancelled([&] { profiler.WaitForHost(24h); }));
  profiler.Start();
  EXPECT_TRUE(profiler.WaitForHost(kAges));
}

}  // namespace
}  // namespace pipecheck::target
