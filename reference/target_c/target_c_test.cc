#include <unistd.h>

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
#include "reference/target/wire_clock.h"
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
