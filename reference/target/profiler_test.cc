#include "pipecheck/target/profiler.h"

#include <pthread.h>
#include <unistd.h>

#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "pipecheck/mocks/faulty_connection.h"
#include "pipecheck/mocks/memory_pair.h"
#include "pipecheck/mocks/scripted_peer.h"
#include "pipecheck/transport/socket.h"
#include "reference/target/processor_clock.h"
#include "reference/target/test_support.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {
namespace {

class ProfilerTest : public testing::Test {
 protected:
  ProfilerOptions InMemory(ProfilerOptions options = {}) {
    options.retry_interval = 1ms;
    options.stop_timeout = 0s;
    options.connect = [this] {
      const std::lock_guard lock(mutex_);
      return std::move(offered_);
    };
    options.on_error = [this](const Error& error) {
      std::call_once(once_, [&] { error_.set_value(error); });
    };
    return options;
  }

  mocks::ScriptedHost AddHost(const mocks::Faults& faults = {}, std::size_t capacity = 4096) {
    auto pair = mocks::MakeMemoryPair({.capacity = capacity});
    const std::lock_guard lock(mutex_);
    offered_ = mocks::MakeFaulty(std::move(pair.target), faults);
    return mocks::ScriptedHost(std::move(pair.host), {.timeout = 60s});
  }

  Error FirstError() { return error_.get_future().get(); }

  // Records 4000 events on each of three threads.
  static void Burst(Timeline& timeline) {
    const EntityRef entity = timeline.AddEntity();
    std::array<std::jthread, 3> threads;
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        const EventClassRef tick = timeline.AddEventClass("tick");
        for (int i = 0; i < 4000; ++i) timeline.Record(entity, tick);
      });
    }
  }

  // Everything up to the reply to a command that follows 0/7.
  static TimelineView Drain(mocks::ScriptedHost& host) {
    host.Send(DeactivateTimeline{});
    host.Send(JobSelection{});
    host.Await<JobSelection>();
    EXPECT_THAT(host.defects(), IsEmpty());
    TimelineView view;
    view.Add(host.received());
    EXPECT_EQ(view.faults, 0);
    return view;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Connection> offered_;
  std::once_flag once_;
  std::promise<Error> error_;
};

TEST_F(ProfilerTest, RunsWithoutAHostAndServesEachThatAppears) {
  Profiler profiler(InMemory());
  profiler
      .AddCounter({.category = "NPU", .name = "Depth", .counter_class = CounterClass::kAbsolute})
      .Set(42);
  const EntityRef network = profiler.timeline().AddEntity({.name = "net"});
  EXPECT_EQ(profiler.state(), State::kNotConnected);
  EXPECT_FALSE(profiler.WaitForHost(0s));
  EXPECT_FALSE(profiler.WaitUntilSent(1h));

  for (std::uint32_t seed = 1; seed <= 3; ++seed) {
    auto host = AddHost({.seed = seed, .split = 0.9, .short_write = 0.9});
    EXPECT_THAT(host.Handshake(), mocks::HasCounter("Depth"));
    EXPECT_TRUE(profiler.WaitForHost(0s));
    EXPECT_FALSE(profiler.IsCapturing());
    host.Send(PeriodicSelection{.period = 1ms, .uids = {0}});
    for (int i = 0; i < 3; ++i) EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(0, 42));
    EXPECT_TRUE(profiler.IsCapturing());
    EXPECT_THAT(Drain(host).LinksFrom(network), ElementsAre("name=net"));
  }
}

TEST_F(ProfilerTest, StopSendsWhatIsLeftWhateverThePeriodAndCanBeUndone) {
  ProfilerOptions options = InMemory({.start = false, .flush_interval = 1h});
  options.stop_timeout = 1h;
  Profiler profiler(options);
  profiler.AddCounter({.category = "NPU", .name = "Jobs"});
  EXPECT_EQ(profiler.state(), State::kUninitialised);
  for (int round = 0; round < 2; ++round) {
    EXPECT_FALSE(profiler.IsRunning());
    profiler.Start();
    EXPECT_TRUE(profiler.IsRunning());
    auto host = AddHost();
    host.Handshake();
    host.Send(JobSelection{.object_id = 5, .uids = {0}});
    host.Send(PeriodicSelection{.period = 1h, .uids = {0}});
    host.Await<PeriodicCapture>();
    profiler.CaptureJob(JobPhase::kAfter, 5);
    EXPECT_EQ(host.Await<JobCapture>().object_id, 5);
    profiler.timeline().Begin("inference").End();
    profiler.Stop();
    EXPECT_THAT(host.Await<TimelineMessages>(), mocks::HasMessage<Event>());
    host.AwaitHangUp();
  }
}

TEST_F(ProfilerTest, AStalledHostCostsCountedRecordsAndNoReply) {
  Profiler profiler(InMemory({.buffer_size = 1024, .buffer_count = 4}));
  auto host = AddHost();
  host.Handshake();
  Burst(profiler.timeline());
  EXPECT_FALSE(profiler.WaitUntilSent(1ms));
  const std::size_t arrived = Drain(host).events.size();
  EXPECT_LT(arrived, 12000);
  EXPECT_EQ(arrived + profiler.losses().records, 12000);
  EXPECT_TRUE(profiler.WaitUntilSent(1h));
}

TEST_F(ProfilerTest, BlockingLosesNothing) {
  Profiler profiler(
      InMemory({.buffer_size = 1024, .buffer_count = 0, .when_full = WhenFull::kBlock}));
  auto host = AddHost();
  host.Handshake();
  const std::jthread program([&] {
    Burst(profiler.timeline());
    profiler.WaitUntilSent(1h);
    profiler.timeline().AddLabel("done");
    profiler.timeline().Commit();
  });
  const mocks::PacketMatcher done = mocks::HasLabel("done");
  host.AwaitPacket([&](const Packet& packet) { return done.Matches(packet); }, "the last label");
  EXPECT_EQ(Drain(host).events.size(), 12000);
  EXPECT_EQ(profiler.losses(), Losses{});
}

TEST_F(ProfilerTest, AFailedWriteReachesTheOwnerAndFreesBlockedThreads) {
  Profiler profiler(
      InMemory({.buffer_size = 1024, .buffer_count = 0, .when_full = WhenFull::kBlock}));
  auto host = AddHost({.reset_after = 20000}, 1 << 20);
  host.Handshake();
  Burst(profiler.timeline());
  const Error error = FirstError();
  EXPECT_EQ(error.kind, ErrorKind::kConnection);
  EXPECT_THAT(error.message, HasSubstr("reset"));
  AddHost().Handshake();
}

TEST_F(ProfilerTest, SwitchingTheTimelineUnderLoadLeavesNothingDangling) {
  Profiler profiler(InMemory({.buffer_size = 512, .buffer_count = 2}));
  Timeline& timeline = profiler.timeline();
  const auto work = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const EntityRef network = timeline.AddEntity({.type = "network"});
      const Scope run = timeline.Begin("inference", network);
      std::thread([&] { timeline.Begin("step", network, run.entity()).End(); }).join();
      timeline.Remove(network);
    }
  };
  const std::array threads{std::jthread(work), std::jthread(work)};
  auto host = AddHost();
  host.Handshake();
  for (int round = 0; round < 20; ++round) {
    TimelineView view;
    while (view.events.empty()) view.Add({host.Await<TimelineMessages>()});
    host.Send(DeactivateTimeline{});
    host.Send(ActivateTimeline{});
    host.AwaitPacket(
        [&](const Packet& packet) {
          view.Add({packet});
          return TypeOf(packet) == kTimelineDirectory;
        },
        "the next activation");
    EXPECT_EQ(view.faults, 0);
  }
}

TEST_F(ProfilerTest, ScopesHaveTheRawClocksTimeAndKeepTheirOrder) {
  constexpr int kScopes = 3000;
  Profiler profiler(InMemory());
  auto host = AddHost();
  host.Handshake();
  Timeline& timeline = profiler.timeline();
  const EntityRef gone = timeline.AddEntity();
  timeline.Remove(gone);
  std::vector<TimePoint> marks{RawNow()};
  for (int i = 0; i < kScopes; ++i) {
    // These two types share their place in a lane.
    Scope scope = timeline.Begin(i % 7 == 0 ? "axbc" : "aybc", gone);
    marks.push_back(RawNow());
    i % 5 == 0 ? scope.End(SystemClock().Now()) : scope.End();
    marks.push_back(RawNow());
  }
  const TimelineView view = Drain(host);
  ASSERT_EQ(view.events.size(), 2 * kScopes);
  // An emulator takes longer than a microsecond to read a clock.
  const Duration slack = KernelUsesProcessorCounter() ? 1us : 100us;
  for (std::size_t i = 0; i < view.events.size(); ++i) {
    const std::uint64_t time = view.events[i].timestamp;
    ASSERT_GE(time, ToTimestamp(marks[i] - slack)) << i;
    ASSERT_LE(time, ToTimestamp(marks[i + 1] + slack)) << i;
    ASSERT_GE(time, view.events[std::max<std::size_t>(i, 1) - 1].timestamp) << i;
  }
  std::map<std::string, int> types;
  for (const Relationship& link : view.links) {
    if (link.type != RelationshipType::kExecution) ++types[view.labels.at(link.tail)];
  }
  EXPECT_EQ(types, (std::map<std::string, int>{{"axbc", 429}, {"aybc", 2571}}));
}

TEST_F(ProfilerTest, ACallbackIsReadOnlyWhileSelectedAndOftenEnoughToSeeEachWrap) {
  std::atomic<bool> powered = false;
  std::atomic<std::uint64_t> reads = 0;
  std::promise<void> wrapped;
  std::promise<void> left;
  Counter cycles;
  Profiler profiler(InMemory({.start = false, .on_selection = [&] {
                                powered = cycles.selected(1);
                                if (!powered) left.set_value();
                              }}));
  const auto read = [&](std::uint32_t core) {
    EXPECT_TRUE(powered && core == 1);
    if (++reads == 12) wrapped.set_value();
    return (77 + 100 * std::min<std::uint64_t>(reads, 11)) % 256;
  };
  cycles = profiler.AddCounter({.category = "NPU",
                                .name = "Cycles",
                                .device = profiler.AddDevice({"npu", 2}),
                                .bits = 8,
                                .read = read});
  profiler.Start();
  auto host = AddHost({}, 1 << 20);
  host.Handshake();
  ASSERT_TRUE(profiler.WaitUntilSent(1h));
  EXPECT_EQ(reads, 0);

  host.Send(PeriodicSelection{.period = 1h, .uids = {1}});
  EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(1, 0));
  wrapped.get_future().wait();
  ASSERT_TRUE(profiler.WaitUntilSent(1h));
  EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(1, 1000));
  EXPECT_FALSE(cycles.selected(0));
  profiler.Stop();
  EXPECT_EQ(left.get_future().wait_for(0s), std::future_status::ready);
}

TEST_F(ProfilerTest, AJobsCapturesReadTheCallbackAndItsExceptionBecomesAnError) {
  std::atomic<std::uint64_t> hardware = 5000;
  Profiler profiler(InMemory());
  profiler.AddCounter({.category = "NPU", .name = "MACs", .read = [&](std::uint32_t) {
                         if (hardware == 0) throw std::runtime_error("bus fault");
                         return hardware.load();
                       }});
  auto host = AddHost();
  host.Handshake();
  host.Send(JobSelection{.object_id = 5, .uids = {0}});
  host.Await<JobSelection>();
  profiler.CaptureJob(JobPhase::kBefore, 5);
  hardware += 42;
  profiler.CaptureJob(JobPhase::kAfter, 5);
  EXPECT_THAT(host.Await<JobCapture>().values, ElementsAre(CounterValue{0, 0}));
  EXPECT_THAT(host.Await<JobCapture>().values, ElementsAre(CounterValue{0, 42}));
  hardware = 0;
  profiler.CaptureJob(JobPhase::kBefore, 5);
  EXPECT_EQ(FirstError().message, R"(counter "MACs": bus fault)");
}

TEST_F(ProfilerTest, AHostThatNeverSelectsDoesNotHoldTheProgramUp) {
  Profiler profiler(InMemory());
  profiler.AddCounter({.category = "NPU", .name = "Jobs"});
  auto host = AddHost();
  host.Handshake();
  EXPECT_TRUE(profiler.WaitForHost(1h));
  EXPECT_FALSE(profiler.IsCapturing());
}

class MockBackend : public Backend {
 public:
  MOCK_METHOD(void, OnSelection, (std::chrono::microseconds, const std::vector<BackendCounterId>&),
              (override));
  MOCK_METHOD(std::vector<BackendSample>, Collect, (), (override));
};

TEST_F(ProfilerTest, ABackendIsToldItsSelectionAndSurvivesItsOwnException) {
  const auto backend = std::make_shared<MockBackend>();
  const TimePoint time = SystemClock().Now() - 1s;
  const testing::InSequence in_order;
  EXPECT_CALL(*backend, OnSelection(2000us, ElementsAre(70)));
  EXPECT_CALL(*backend, Collect)
      .WillOnce(testing::Throw(std::runtime_error("bus fault")))
      .WillRepeatedly(testing::Return(std::vector<BackendSample>{{time, {{70, 3}}}}));
  EXPECT_CALL(*backend, OnSelection(testing::_, IsEmpty()));

  Profiler profiler(InMemory());
  profiler.AddCounter({.category = "NPU", .name = "Own"});
  const Uid uid =
      profiler.AddBackend(backend, {{70, {.category = "NPU", .name = "MACs"}}})[0].uid();
  auto host = AddHost();
  host.Handshake();
  host.Send(PeriodicSelection{.period = 2ms, .uids = {uid}});
  const auto capture = host.Await<PeriodicCapture>();
  EXPECT_THAT(capture.values, ElementsAre(CounterValue{1, 3}));
  EXPECT_NEAR(capture.timestamp, ToTimestamp(WireClock(SystemClock()).FromProgram(time)), 2e6);
  EXPECT_EQ(FirstError().message, "backend 0: bus fault");
}

// While it lives, no thread can be started, because no stack is that big.
class ThreadShortage {
 public:
  ThreadShortage() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, SIZE_MAX / 4 * 3);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~ThreadShortage() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_{};
};

TEST_F(ProfilerTest, RecoversFromAShortageOfThreads) {
#ifndef __GLIBC__
  GTEST_SKIP() << "musl caps the default size of a stack, so it can't be made too big";
#endif
  Profiler profiler(InMemory({.start = false}));
  std::optional<ThreadShortage> shortage(std::in_place);
  EXPECT_THROW(profiler.Start(), std::system_error);
  EXPECT_FALSE(profiler.IsRunning());
  shortage.reset();
  profiler.Start();

  shortage.emplace();
  AddHost().AwaitHangUp();
  EXPECT_THAT(FirstError().message, HasSubstr("can't start a thread"));
  shortage.reset();
  AddHost().Handshake();
}

TEST(Profiler, ConnectsToItsEndpoint) {
  const std::string endpoint = "@pipecheck-profiler-test-" + std::to_string(getpid());
  const Profiler profiler({.endpoint = endpoint, .process_name = "driver", .retry_interval = 1ms});
  Listener listener(Endpoint::Parse(endpoint));
  mocks::ScriptedHost host(listener.Accept(1min));
  EXPECT_EQ(host.Await<Metadata>().process_name, "driver");
}

TEST(Profiler, AHostThatStallsItsStopCanTellThatTheEndIsMissing) {
  Listener listener(Endpoint::Parse("@pipecheck-profiler-test-" + std::to_string(getpid())));
  std::vector<std::string> errors;
  Profiler profiler({.endpoint = listener.endpoint().ToString(),
                     .stop_timeout = 1ms,
                     .on_error = [&](const Error& error) { errors.push_back(error.message); }});
  const auto host = listener.Accept(1min);
  WriteAll(*host, Encoder().Encode(Acknowledgement{}), 1min);
  ASSERT_TRUE(profiler.WaitForHost(1min));
  // Small writes fill the socket up to the end of a packet. The burst is more than any socket
  // holds.
  for (bool taken = true; taken; taken = profiler.WaitUntilSent(100ms))
    profiler.timeline().Begin("step").End();
  for (int i = 0; i < 100'000; ++i) profiler.timeline().Begin("step").End();
  profiler.Stop();
  EXPECT_THAT(errors, ElementsAre(HasSubstr("before the host had taken everything")));

  Framer framer;
  Bytes buffer(1 << 16);
  while (const std::size_t size = host->Read(buffer, 1min).size) {
    framer.Feed(ByteView(buffer).first(size));
    while (framer.Next()) {
    }
  }
  EXPECT_TRUE(framer.Unfinished());
}

TEST(Profiler, PrintsMistakesUnlessItHasAHandler) {
  testing::internal::CaptureStderr();
  Profiler profiler({.endpoint = "tcp:localhost:port"});
  EXPECT_FALSE(profiler.IsRunning());
  EXPECT_FALSE(profiler.AddSet({}).ok());
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_THAT(printed, HasSubstr("tcp:localhost:port"));
  EXPECT_THAT(printed, HasSubstr(R"(pipecheck: set "" is refused)"));
}

}  // namespace
}  // namespace pipecheck::target
