#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/c/target.h"
#include "pipecheck/host/timeline_model.h"
#include "pipecheck/mocks/matchers.h"
#include "pipecheck/mocks/scripted_peer.h"
#include "pipecheck/transport/socket.h"
#include "reference/target/test_support.h"
#include "reference/target/wire_clock.h"
#include "reference/transport/stream_socket.h"
#include "reference/wire/encoder.h"

namespace pipecheck {
namespace {

using namespace std::chrono_literals;
using mocks::HasValue;
using testing::AllOf;
using testing::HasSubstr;

class CApi : public testing::Test {
 protected:
  ~CApi() override { pipecheck_destroy(profiler); }

  void Create(pipecheck_options options = {}) {
    options.endpoint = endpoint.c_str();
    ASSERT_EQ(pipecheck_create(&options, &profiler), PIPECHECK_OK);
  }

  mocks::ScriptedHost Start() {
    EXPECT_EQ(pipecheck_start(profiler), PIPECHECK_OK);
    return mocks::ScriptedHost(listener.Accept(1min), {.timeout = 1min});
  }

  const std::string endpoint = "@pipecheck-c-test-" + std::to_string(getpid());
  Listener listener{Endpoint::Parse(endpoint)};
  pipecheck_profiler* profiler = nullptr;
};

TEST_F(CApi, DeclaresAndCapturesCounters) {
  Create({.process_name = "driver", .timeline = PIPECHECK_TIMELINE_NONE, .min_period_us = 3000});
  pipecheck_device* device = nullptr;
  pipecheck_set* set = nullptr;
  pipecheck_counter* depth = nullptr;
  ASSERT_EQ(pipecheck_add_device(profiler, "npu", 2, &device), PIPECHECK_OK);
  ASSERT_EQ(pipecheck_add_set(profiler, "pmu", 4, &set), PIPECHECK_OK);
  const pipecheck_counter_spec spec{"NPU",          "Depth", "Waiting", "jobs", PIPECHECK_ABSOLUTE,
                                    PIPECHECK_STEP, 0,       device,    set};
  ASSERT_EQ(pipecheck_add_counter(profiler, &spec, &depth), PIPECHECK_OK);
  pipecheck_counter_set(depth, 40, 1);
  pipecheck_counter_add(depth, 5, 1);
  pipecheck_counter_subtract(depth, 3, 1);

  auto host = Start();
  EXPECT_EQ(host.Handshake().categories.at(0).counters.at(0),
            (CounterRecord{.first_uid = 0,
                           .last_uid = 1,
                           .device = 1,
                           .set = 1,
                           .counter_class = CounterClass::kAbsolute,
                           .interpolation = Interpolation::kStep,
                           .multiplier = 1,
                           .name = "Depth",
                           .description = "Waiting",
                           .units = "jobs"}));
  EXPECT_EQ(std::get<Metadata>(host.received().at(0)).process_name, "driver");
  EXPECT_FALSE(pipecheck_timeline_enabled(profiler));
  host.Send(PeriodicSelection{.period = 1ms, .uids = {0, 1}});
  EXPECT_EQ(host.Await<PeriodicSelection>().period, 3ms);
  EXPECT_THAT(host.Await<PeriodicCapture>(), AllOf(HasValue(0, 0), HasValue(1, 42)));

  host.Send(JobSelection{.object_id = 7, .uids = {1}});
  host.Await<JobSelection>();
  pipecheck_before_job(profiler, 7);
  pipecheck_after_job(profiler, 7);
  EXPECT_EQ(host.Await<JobCapture>().phase, JobPhase::kBefore);
  EXPECT_EQ(host.Await<JobCapture>().phase, JobPhase::kAfter);
}

TEST_F(CApi, WritesATimeline) {
  Create();
  pipecheck_entity network, layer, gone, run;
  pipecheck_event_class interrupt;
  pipecheck_add_entity(profiler, "net", "network", nullptr, &network);
  pipecheck_add_entity(profiler, "conv", "layer", &network, &layer);
  pipecheck_add_entity(profiler, "gone", "layer", &network, &gone);
  pipecheck_remove_entity(profiler, &gone);
  pipecheck_add_property(profiler, &layer, "backendId", "Npu");
  pipecheck_link(profiler, &network, &layer, PIPECHECK_CONNECTION);
  pipecheck_add_event_class(profiler, "interrupt", &interrupt);
  EXPECT_EQ(pipecheck_begin(profiler, "inference", &network, nullptr, 1, &run), PIPECHECK_OK);

  auto host = Start();
  host.Handshake();
  ASSERT_EQ(pipecheck_wait_for_host(profiler, 60000), PIPECHECK_OK);
  EXPECT_TRUE(pipecheck_timeline_enabled(profiler));
  pipecheck_end(profiler, &run, 2);  // It began with no host, so it is left out.
  const TimePoint now = SystemClock().Now();
  const auto ago = [&](Duration time) { return target::ToTimestamp(now - time); };
  const auto on_the_wire = [&](Duration time) {
    return target::ToTimestamp(target::WireClock(SystemClock()).FromProgram(now - time));
  };
  const auto about = [&](Duration time) {
    return testing::AllOf(testing::Ge(on_the_wire(time + 5ms)),
                          testing::Le(on_the_wire(time - 5ms)));
  };
  pipecheck_begin(profiler, "inference", &network, nullptr, ago(200ms), &run);
  pipecheck_record(profiler, &run, interrupt, ago(100ms));
  pipecheck_end(profiler, &run, PIPECHECK_NOW);
  pipecheck_end(profiler, &run, PIPECHECK_NOW);
  EXPECT_EQ(pipecheck_wait_until_sent(profiler, 60000), PIPECHECK_OK);
  EXPECT_EQ(pipecheck_stop(profiler), PIPECHECK_OK);
  host.AwaitHangUp();

  TimelineModel model;
  Encoder encoder;
  Framer framer(kNativeOrder);
  Defects defects;
  for (const Packet& packet : host.received()) {
    if (!std::holds_alternative<TimelineMessages>(packet)) continue;
    const Bytes bytes = encoder.Encode(packet);
    framer.Feed(bytes);
    while (const auto frame = framer.Next()) {
      TimelineSchema(StandardTimelineDirectory()).Read(*frame, model, defects);
    }
  }
  EXPECT_THAT(model.Unresolved(), testing::IsEmpty());
  const ModelEntity net = model.EntitiesOfType("network").at(0);
  ASSERT_EQ(net.children().size(), 1);
  EXPECT_EQ(net.children()[0].Property("backendId"), "Npu");
  EXPECT_EQ(net.outputs(), net.children());
  ASSERT_EQ(model.event_count(), 3);
  const std::vector<ModelEvent> events = net.executions().at(0).events();
  EXPECT_THAT(events, testing::ElementsAre(
                          testing::FieldsAre(testing::_, "start_of_life", about(200ms), testing::_),
                          testing::FieldsAre(testing::_, "interrupt", about(100ms), testing::_),
                          testing::FieldsAre(testing::_, "end_of_life",
                                             testing::Ge(on_the_wire(5ms)), testing::_)));
}

TEST_F(CApi, ScopesNestWhetherInlineOrNot) {
  Create();
  pipecheck_entity network, run, step;
  pipecheck_add_entity(profiler, "net", "network", nullptr, &network);
  auto host = Start();
  host.Handshake();
  for (int i = 0; i < 1000; ++i) {
    pipecheck_begin(profiler, "inference", &network, nullptr, PIPECHECK_NOW, &run);
    (pipecheck_begin)(profiler, "step", nullptr, &run, PIPECHECK_NOW, &step);
    pipecheck_end(profiler, &step, PIPECHECK_NOW);
    step = run;
    pipecheck_begin(profiler, "step", nullptr, &step, PIPECHECK_NOW, &step);
    (pipecheck_end)(profiler, &step, PIPECHECK_NOW);
    pipecheck_end(profiler, &run, PIPECHECK_NOW);
    pipecheck_end(profiler, &run, PIPECHECK_NOW);
  }
  EXPECT_EQ(pipecheck_begin(profiler, "step", nullptr, nullptr, PIPECHECK_NOW, nullptr),
            PIPECHECK_INVALID_ARGUMENT);
  EXPECT_EQ(pipecheck_begin(nullptr, "step", nullptr, nullptr, PIPECHECK_NOW, &run),
            PIPECHECK_INVALID_ARGUMENT);
  EXPECT_EQ(pipecheck_end(nullptr, &run, PIPECHECK_NOW), PIPECHECK_INVALID_ARGUMENT);
  host.Send(DeactivateTimeline{});
  host.Send(JobSelection{});
  host.Await<JobSelection>();

  target::TimelineView view;
  view.Add(host.received());
  std::map<std::string, int> links;
  for (const Relationship& link : view.links) {
    if (link.type == RelationshipType::kRetention) ++links[view.labels.at(link.attribute)];
  }
  EXPECT_EQ(links, (std::map<std::string, int>{{"child", 2000}, {"execution_of", 1000}}));
  EXPECT_EQ(view.events.size(), 6000);
  EXPECT_EQ(view.faults, 0);
}

TEST_F(CApi, DrivesADeviceWithItsOwnClockSocketAndByteOrder) {
  struct Driver {
    std::array<int, 2> sockets{};
    std::atomic<std::uint64_t> now = 5'000'000'000;
    std::atomic<std::uint32_t> hardware = 0xfffffff0;
    std::atomic<int> selections = 0;
  };
  static Driver driver;  // It outlives the profiler.
  std::construct_at(&driver);
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, driver.sockets.data()), 0);
  Create({.context = &driver,
          .order = PIPECHECK_BIG_ENDIAN,
          .metadata_interval_ms = PIPECHECK_NEVER,
          .max_data_length = 8192,
          .clock = [](void* self) { return static_cast<Driver*>(self)->now.load(); },
          .connect_socket =
              [](void* self) { return std::exchange(static_cast<Driver*>(self)->sockets[0], -1); },
          .on_selection = [](void* self) { ++static_cast<Driver*>(self)->selections; }});
  const pipecheck_counter_spec spec{
      .category = "NPU",
      .name = "Cycles",
      .bits = 32,
      .read = [](void* self, uint32_t) -> uint64_t { return static_cast<Driver*>(self)->hardware; },
      .context = &driver};
  pipecheck_counter* cycles = nullptr;
  pipecheck_clock* clock = nullptr;
  pipecheck_track core;
  ASSERT_EQ(pipecheck_add_counter(profiler, &spec, &cycles), PIPECHECK_OK);
  EXPECT_EQ(pipecheck_add_clock(profiler, 0, 16, &clock), PIPECHECK_REFUSED);
  ASSERT_EQ(pipecheck_add_clock(profiler, 1e6, 16, &clock), PIPECHECK_OK);
  ASSERT_EQ(pipecheck_add_track(profiler, "core", &core), PIPECHECK_OK);
  pipecheck_start(profiler);
  std::array<std::uint8_t, kHeaderSize + 4> opening{};
  while (recv(driver.sockets[1], opening.data(), opening.size(), MSG_PEEK) < std::ssize(opening)) {
  }
  EXPECT_EQ(Load<std::uint32_t>(&opening[kHeaderSize], ByteOrder::kBig), 0x45495434);
  mocks::ScriptedHost host(
      transport::AdoptSocket(transport::Descriptor(driver.sockets[1]), AF_UNIX, false),
      {.timeout = 1min});
  host.Handshake();
  EXPECT_EQ(std::get<Metadata>(host.received().at(0)).max_data_length, 8192);
  EXPECT_FALSE(pipecheck_counter_selected(cycles, 0));
  host.Send(PeriodicSelection{.period = 1h, .uids = {0}});
  host.Await<PeriodicCapture>();
  EXPECT_TRUE(pipecheck_counter_selected(cycles, 0));
  EXPECT_EQ(driver.selections, 1);

  pipecheck_clock_sync(clock, 65530, PIPECHECK_NOW);
  pipecheck_job job;
  pipecheck_job_queue(profiler, nullptr, "inference", nullptr, nullptr, PIPECHECK_NOW, &job);
  driver.now += 1'000'000;
  driver.hardware += 100;
  pipecheck_job_start(profiler, &job, &core, pipecheck_clock_time(clock, 65535));
  pipecheck_entity step;
  pipecheck_begin_on(profiler, &core, "step", nullptr, &job.scope, pipecheck_clock_time(clock, 0),
                     &step);
  pipecheck_end(profiler, &step, pipecheck_clock_time(clock, 10));
  pipecheck_job_end(profiler, &job, pipecheck_clock_time(clock, 20));
  pipecheck_job_end(profiler, &job, PIPECHECK_NOW);
  pipecheck_stop(profiler);
  EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(0, 100));
  host.AwaitHangUp();

  target::TimelineView view;
  view.Add(host.received());
  std::vector<std::uint64_t> microseconds(view.events.size());
  std::ranges::transform(view.events, microseconds.begin(),
                         [](const Event& event) { return event.timestamp / 1000 - 5'000'000; });
  EXPECT_THAT(microseconds, testing::ElementsAre(0, 5, 5, 6, 16, 26));
  EXPECT_EQ(std::ranges::count(view.links, core.opaque[1], &Relationship::tail), 2);
  EXPECT_EQ(view.faults, 0);
}

TEST_F(CApi, ReportsATotalThatGoesBack) {
  static std::string reported;
  Create({.on_error = [](pipecheck_status status, const char* message, void* /*context*/) {
    if (status == PIPECHECK_INVALID_ARGUMENT) reported = message;
  }});
  const pipecheck_counter_spec spec{.category = "NPU", .name = "Cycles"};
  pipecheck_counter* cycles = nullptr;
  pipecheck_add_counter(profiler, &spec, &cycles);
  auto host = Start();
  host.Handshake();
  host.Send(PeriodicSelection{.period = 1h, .uids = {0}});
  host.Await<PeriodicCapture>();
  pipecheck_counter_rebase(cycles, 9, 0);
  pipecheck_counter_set(cycles, 8, 0);
  pipecheck_stop(profiler);
  pipecheck_losses losses;
  pipecheck_get_losses(profiler, &losses);
  EXPECT_EQ(losses.totals, 1);
  EXPECT_THAT(reported, HasSubstr("set `bits`"));
}

TEST_F(CApi, GivesACodeAndAReasonForEachMistake) {
  const pipecheck_options bad_endpoint{.endpoint = "tcp:localhost:port"};
  EXPECT_EQ(pipecheck_create(&bad_endpoint, &profiler), PIPECHECK_INVALID_ARGUMENT);
  EXPECT_THAT(pipecheck_last_error(), HasSubstr("tcp:localhost:port"));
  const pipecheck_options bad_mode{.timeline = static_cast<pipecheck_timeline_mode>(3)};
  EXPECT_EQ(pipecheck_create(&bad_mode, &profiler), PIPECHECK_INVALID_ARGUMENT);
  EXPECT_STREQ(pipecheck_last_error(), "timeline can't be 3");
  EXPECT_EQ(pipecheck_start(profiler), PIPECHECK_INVALID_ARGUMENT);
  EXPECT_STREQ(pipecheck_last_error(), "profiler is NULL");

  Create();
  const pipecheck_counter_spec spec{.category = "N P U", .name = "Jobs"};
  pipecheck_counter* counter = nullptr;
  EXPECT_EQ(pipecheck_add_counter(profiler, &spec, &counter), PIPECHECK_REFUSED);
  EXPECT_THAT(pipecheck_last_error(), HasSubstr("its category must be letters"));
  EXPECT_EQ(counter, nullptr);
  pipecheck_counter_add(counter, 1, 0);
  EXPECT_EQ(pipecheck_wait_for_host(profiler, 0), PIPECHECK_TIMEOUT);
  EXPECT_EQ(pipecheck_wait_until_sent(profiler, 0), PIPECHECK_NO_HOST);
}

TEST_F(CApi, ReportsABadHostAndCountsWhatItCosts) {
  std::promise<pipecheck_status> reported;
  Create({.buffer_size = 512,
          .buffer_count = 1,
          .on_error =
              [](pipecheck_status status, const char* /*message*/, void* context) {
                if (status == PIPECHECK_CONNECTION_ERROR) return;
                static_cast<std::promise<pipecheck_status>*>(context)->set_value(status);
              },
          .context = &reported});
  auto host = Start();
  host.Handshake();
  host.Send(RawPacket{PacketType::kPeriodicSelection, {1}});
  EXPECT_EQ(reported.get_future().get(), PIPECHECK_HOST_ERROR);

  // The host reads no more, and no socket holds this much.
  pipecheck_entity run;
  for (int i = 0; i < 500'000; ++i) pipecheck_begin(profiler, "run", nullptr, nullptr, 1, &run);
  pipecheck_losses losses;
  EXPECT_EQ(pipecheck_get_losses(profiler, &losses), PIPECHECK_OK);
  EXPECT_GT(losses.records, 0);
}

}  // namespace
}  // namespace pipecheck
