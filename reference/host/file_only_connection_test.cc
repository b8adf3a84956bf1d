#include "pipecheck/host/file_only_connection.h"

#include <unistd.h>

#include <atomic>
#include <future>
#include <memory>
#include <string>

#include <gmock/gmock.h>

#include "pipecheck/host/timeline_collector.h"
#include "pipecheck/target/profiler.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

using namespace std::chrono_literals;

TEST(FileOnlyConnection, ProfilesTheReferenceTargetInEitherByteOrder) {
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    const std::string path = testing::TempDir() + "file-only-" + std::to_string(getpid());
    const auto live = std::make_shared<TimelineCollector>();
    std::uint64_t jobs_seen = 0;
    std::promise<void> capturing;
    std::promise<void> counted;
    const auto add_up = Handler([&, first = true](const Delivery& delivery, HostSession&) mutable {
      if (std::exchange(first, false)) capturing.set_value();
      const std::uint32_t delta = std::get<PeriodicCapture>(delivery.packet()).values.at(0).value;
      if (delta != 0 && (jobs_seen += delta) == 50) counted.set_value();
    });
    const FileOnlyOptions options{.capture = {.period = 1ms},
                                  .target_file = std::make_shared<CaptureFile>(path),
                                  .on_session = [&](HostSession& session) {
                                    session.AddHandler(live);
                                    session.AddHandler(add_up, {PacketType::kPeriodicCapture});
                                  }};
    {
      Profiler profiler({.connect = [&] { return OpenFileOnlyConnection(options); },
                         .start = false,
                         .order = order});
      auto jobs = profiler.AddCounter({.category = "NPU", .name = "Jobs"});
      const auto network = profiler.timeline().AddEntity({.name = "net", .type = "network"});
      profiler.Start();
      ASSERT_EQ(capturing.get_future().wait_for(60s), std::future_status::ready);
      for (int i = 0; i < 50; ++i) {
        profiler.timeline().Begin("inference", network).End();
        jobs.Add(1);
      }
      EXPECT_EQ(counted.get_future().wait_for(60s), std::future_status::ready);
    }
    EXPECT_EQ(jobs_seen, 50);

    // The file alone tells the same story.
    const auto read_back = std::make_shared<TimelineCollector>();
    HostSession session({}, {});
    session.AddHandler(read_back);
    session.Receive(FileBytes(path), {});
    EXPECT_EQ(session.order(), order);
    session.OnHangUp();
    EXPECT_EQ(session.error(), "");
    for (const auto& collector : {live, read_back}) {
      collector->Read([](const TimelineModel& model) {
        EXPECT_EQ(model.completed_inferences(), 50);
        EXPECT_EQ(model.EntitiesOfType("network").at(0).executions().size(), 50);
        EXPECT_THAT(model.Unresolved(), testing::IsEmpty());
      });
    }
    unlink(path.c_str());
  }
}

TEST(FileOnlyConnection, AFullDiskDoesNotStopTheHandlers) {
  const auto timeline = std::make_shared<TimelineCollector>();
  const FileOnlyOptions options{
      .target_file = std::make_shared<CaptureFile>("/dev/full", CaptureFile::IfExists::kOverwrite),
      .on_session = [&](HostSession& session) { session.AddHandler(timeline); }};
  Profiler profiler({.connect = [&] { return OpenFileOnlyConnection(options); }});
  ASSERT_TRUE(profiler.WaitForHost(60s));
  profiler.timeline().Begin("inference").End();
  EXPECT_TRUE(timeline->AwaitInferences(1, 60s));
  EXPECT_EQ(options.target_file->error(), std::errc::no_space_on_device);
}

}  // namespace
}  // namespace pipecheck::hosting
