// The library beside the program's signals, forks, descriptors, and its start and end.

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <functional>

#include "reference/target_c/guests/counting_host.h"

// ThreadSanitizer otherwise ends a child of fork that starts a thread.
// NOLINTNEXTLINE(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" const char* __tsan_default_options() { return "die_after_fork=0"; }

namespace pipecheck::target {
namespace {

// Gives its wait status.
int InChild(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// The one that is connected to this process's host, as opposed to the host's own end.
int SocketOfProfiler() {
  for (int fd = 3; fd < 256; ++fd) {
    sockaddr_storage own{};
    socklen_t size = sizeof own;
    if (getsockname(fd, reinterpret_cast<sockaddr*>(&own), &size) == 0 &&
        own.ss_family == AF_UNIX && size == sizeof own.ss_family &&
        (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0)
      return fd;
  }
  return -1;
}

TEST(Guest, ItsThreadsTakeNoSignal) {
  EXPECT_EQ(InChild([] {
              // The host's threads block all signals, so only the library's could take one.
              sigset_t all;
              sigset_t usual;
              sigfillset(&all);
              pthread_sigmask(SIG_BLOCK, &all, &usual);
              CountingHost host;
              pthread_sigmask(SIG_SETMASK, &usual, nullptr);
              Profiler profiler({.endpoint = host.endpoint()});
              if (!profiler.WaitForHost(kAges)) return false;
              for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGPIPE, SIGRTMIN + 1}) {
                sigset_t set;
                sigset_t before;
                sigemptyset(&set);
                sigaddset(&set, number);
                pthread_sigmask(SIG_BLOCK, &set, &before);
                kill(getpid(), number);
                int got = 0;
                if (sigismember(&before, number) != 0 || !profiler.WaitUntilSent(kAges) ||
                    sigwait(&set, &got) != 0)
                  return false;
              }
              return true;
            }),
            0);
}

TEST(Guest, AChildFindsItStoppedAndLeavesTheParentsSessionAlone) {
  CountingHost host;
  auto profiler = std::make_unique<Profiler>(
      ProfilerOptions{.endpoint = host.endpoint(), .when_full = WhenFull::kBlock});
  const Counter jobs = profiler->AddCounter({.category = "NPU", .name = "Jobs"});
  host.AwaitCapturing();
  Timeline& timeline = profiler->timeline();
  std::atomic<bool> over = false;
  std::thread busy([&] {
    for (; !over; std::this_thread::yield()) timeline.Remove(timeline.AddEntity());
  });
  Scope open = timeline.Begin("inference");
  for (int forks = 0; forks < 20; ++forks) {
    EXPECT_EQ(InChild([&] {
                const bool stopped = !profiler->IsRunning() &&
                                     profiler->state() == State::kNotConnected &&
                                     !timeline.enabled() && !profiler->WaitUntilSent(kAges) &&
                                     SocketOfProfiler() < 0;
                jobs.Add(1);
                open.End();
                timeline.AddEntity({.name = "child's"});
                profiler->AddCounter({.category = "NPU", .name = "Child's"});
                profiler.reset();
                return stopped;
              }),
              0);
  }
  over = true;
  busy.join();
  open.End();
  jobs.Add(7);
  EXPECT_TRUE(profiler->WaitUntilSent(kAges));
  profiler.reset();
  const Seen seen = host.AwaitEnd();
  EXPECT_EQ(std::tuple(seen.total, seen.events, seen.faults, host.sessions().size()),
            std::tuple(7, 2, 0, 1));
}

TEST(Guest, AChildCanStartASessionOfItsOwn) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP()
      << "ThreadSanitizer can't follow a child that reuses the stacks of its parent's threads.";
#endif
  CountingHost host;
  Profiler profiler({.endpoint = host.endpoint()});
  const Counter jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs"});
  const EntityRef network = profiler.timeline().AddEntity({.name = "classifier"});
  host.AwaitCapturing();
  profiler.timeline().Begin("inference", network).End();
  EXPECT_EQ(InChild([&] {
              profiler.Start();
              while (!profiler.IsCapturing()) std::this_thread::yield();
              jobs.Add(5);
              profiler.timeline().Begin("inference", network).End();
              return profiler.WaitUntilSent(kAges);
            }),
            0);
  const Seen child = host.AwaitEnd(1);
  EXPECT_EQ(std::tuple(child.uids, child.total, child.events, child.faults),
            std::tuple(1, 5, 2, 0));
  EXPECT_THAT(child.labels, testing::Contains("classifier"));
  EXPECT_THAT(child.threads, testing::ElementsAre(child.pid));
  EXPECT_FALSE(host.sessions().front().ended);
}

TEST(Guest, ADescriptorThatTheProgramHasReusedIsLeftAlone) {
  CountingHost host;
  std::array<int, 2> own{};
  int number = -1;
  {
    Profiler profiler({.endpoint = host.endpoint()});
    ASSERT_TRUE(profiler.WaitForHost(kAges) && profiler.WaitUntilSent(kAges));
    number = SocketOfProfiler();
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, own.data()), 0);
    ASSERT_EQ(dup2(own[0], number), number);
    profiler.timeline().Begin("inference").End();
    host.AwaitEnd();
    host.Await(1, [](const Seen& seen) { return seen.pid != 0; });
  }
  char byte = 0;
  EXPECT_EQ(read(own[1], &byte, 1), -1);
  EXPECT_EQ(write(number, &byte, 1), 1);
}

struct LateBackend : Backend {
  void OnSelection(std::chrono::microseconds /*period*/,
                   const std::vector<BackendCounterId>& /*ids*/) override {}
  std::vector<BackendSample> Collect() override {
    return {{SystemClock().Now(), {{0, amount.exchange(0)}}}};
  }
  std::atomic<std::uint64_t> amount = 0;
};

TEST(Guest, WhatWasCountedLastIsSentBeforeItEnds) {
  CountingHost host;
  constexpr std::uint64_t kHuge = std::uint64_t{5} << 32;
  {
    Profiler profiler({.endpoint = host.endpoint(), .start = false, .stop_timeout = kAges});
    const auto backend = std::make_shared<LateBackend>();
    const Counter jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs"});
    profiler.AddBackend(backend, {{0, {.category = "NPU", .name = "Firmware"}}});
    profiler.Start();
    host.AwaitCapturing();
    jobs.Add(100);
    EXPECT_TRUE(profiler.WaitUntilSent(kAges));
    host.Await(0, [](const Seen& seen) { return seen.total == 100; });
    jobs.Add(kHuge);
    backend->amount = 3;
  }
  EXPECT_EQ(host.AwaitEnd().total, 103 + kHuge);
}

TEST(Guest, NothingThatIsCountedAfterWaitingForTheHostIsLost) {
  for (int runs = 0; runs < 50; ++runs) {
    CountingHost host;
    {
      Profiler profiler({.endpoint = host.endpoint(), .stop_timeout = kAges});
      if (runs % 2 == 0) profiler.WaitForHost(kAges);  // Then the counters come late.
      std::atomic<std::uint64_t> hardware = 1000;
      const Counter jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs"});
      profiler.AddCounter({.category = "NPU", .name = "MACs", .read = [&](std::uint32_t) {
                             return hardware.load();
                           }});
      ASSERT_TRUE(profiler.WaitForHost(kAges));
      jobs.Add(10);
      hardware += 200;
      profiler.Stop();
    }
    ASSERT_EQ(host.AwaitEnd().total, 210) << runs;
  }
}

TEST(Guest, AThreadCanRecordFromItsLastDestructors) {
  CountingHost host;
  static Timeline* timeline = nullptr;
  struct Local {
    ~Local() { timeline->Begin("thread_local").End(); }
  };
  {
    Profiler profiler(
        {.endpoint = host.endpoint(), .stop_timeout = kAges, .when_full = WhenFull::kBlock});
    timeline = &profiler.timeline();
    ASSERT_TRUE(profiler.WaitForHost(kAges));
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { timeline->Begin("key").End(); });
    for (int threads = 0; threads < 100; ++threads) {
      std::thread([&] {
        thread_local const Local kLocal;
        pthread_setspecific(key, &kLocal);
        timeline->Begin("body").End();
      }).join();
    }
  }
  const Seen seen = host.AwaitEnd();
  EXPECT_EQ(std::pair(seen.events, seen.faults), (std::pair<std::size_t, std::size_t>(600, 0)));
}

// A child runs this whole test program again, with its host's address in this variable.
struct Global {
  Global() {
    const char* const endpoint = std::getenv("PIPECHECK_TEST_GLOBAL");
    if (endpoint == nullptr) return;
    profiler.emplace(ProfilerOptions{.endpoint = endpoint, .stop_timeout = kAges});
    profiler->WaitForHost(kAges);
    profiler->timeline().Begin("constructor").End();
  }
  ~Global() {
    if (profiler) profiler->timeline().Begin("destructor").End();
  }
  std::optional<Profiler> profiler;
} global;

TEST(Guest, RecordsBeforeAndAfterMainReachTheHost) {
  if (global.profiler) {
    std::atexit([] { global.profiler->timeline().Begin("atexit").End(); });
    return;
  }
  CountingHost host;
  const std::string variable = "PIPECHECK_TEST_GLOBAL=" + host.endpoint();
  const std::array<const char*, 2> environment{variable.c_str(), nullptr};
  EXPECT_EQ(InChild([&] {
              return execle("/proc/self/exe", "guests_test", "--gtest_filter=*AfterMain*", nullptr,
                            environment.data()) == 0;
            }),
            0);
  EXPECT_EQ(host.AwaitEnd().events, 6);
}

}  // namespace
}  // namespace pipecheck::target
