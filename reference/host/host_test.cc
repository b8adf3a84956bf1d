#include "pipecheck/host/host.h"

#include <unistd.h>

#include <atomic>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "pipecheck/host/file_only_connection.h"
#include "pipecheck/host/timeline_collector.h"
#include "pipecheck/mocks/memory_pair.h"
#include "pipecheck/transport/socket.h"
#include "reference/host/testing/helpers.h"

namespace pipecheck::hosting {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLong = 60s;

const Packets kGreeting{Acknowledgement{}, ActivateTimeline{}};

void Say(Connection& target, const Packets& packets, ByteOrder order = kNativeOrder) {
  WriteAll(target, Encoded(packets, order), kLong);
}

bool Hears(Connection& target, const Packets& commands, ByteOrder order = kNativeOrder) {
  const Bytes expected = Encoded(commands, order);
  Bytes heard(expected.size());
  for (std::span rest(heard); !rest.empty();) {
    const IoResult result = target.Read(rest, kLong);
    if (result.status != IoStatus::kOk) return false;
    rest = rest.subspan(result.size);
  }
  return heard == expected;
}

bool IsHungUpOn(Connection& target) {
  Bytes buffer(256);
  IoResult result;
  while (result.status == IoStatus::kOk) result = target.Read(buffer, kLong);
  return result.status == IoStatus::kClosed;
}

std::unique_ptr<Connection> Join(Host& host, std::size_t capacity = 4096) {
  mocks::MemoryPair pair = mocks::MakeMemoryPair({.capacity = capacity});
  host.Serve(std::move(pair.host));
  return std::move(pair.target);
}

HostOptions WithHandler(const std::shared_ptr<PacketHandler>& handler, PacketType type) {
  return {.on_session = [=](HostSession& session) { session.AddHandler(handler, {type}); }};
}

TEST(Host, LosesNoValueOfHealthyTargetsAmongBadOnes) {
  constexpr int kTargets = 20;
  constexpr int kCaptures = 200;
  std::atomic<int> values = 0;
  Host host(WithHandler(Handler([&](const Delivery& delivery, HostSession&) {
                          values += static_cast<int>(
                              std::get<PeriodicCapture>(delivery.packet()).values.at(0).value);
                        }),
                        PacketType::kPeriodicCapture));
  const Endpoint where = host.Listen({.name = "pipecheck-host-test-" + std::to_string(getpid())});
  auto silent = Connect(where, kLong);
  const auto malformed = Connect(where, kLong);
  WriteAll(*malformed, Bytes(64, 0xff), kLong);
  EXPECT_TRUE(IsHungUpOn(*malformed));
  {
    std::vector<std::jthread> targets(kTargets);
    for (int i = 0; i < kTargets; ++i) {
      targets[i] = std::jthread([&, order = i % 2 ? ByteOrder::kBig : ByteOrder::kLittle] {
        const auto target = Connect(where, kLong);
        Say(*target, {SomeMetadata()}, order);
        EXPECT_TRUE(Hears(*target, kGreeting, order));
        // It then hangs up with the selection unread.
        Say(*target, {SomeDirectory()}, order);
        Say(*target, Packets(kCaptures, PeriodicCapture{1, {{0, 3}}}), order);
      });
    }
  }
  EXPECT_FALSE(host.AwaitIdle(0s));
  silent.reset();
  EXPECT_TRUE(host.AwaitIdle(kLong));
  EXPECT_EQ(values, kTargets * kCaptures * 3);
}

TEST(Host, ChangesTheCaptureOfPresentAndFutureTargets) {
  Host host;
  const auto present = Join(host, 3);
  Say(*present, {SomeMetadata()});
  ASSERT_TRUE(Hears(*present, kGreeting));
  host.SetCapture({.timeline = false});
  EXPECT_TRUE(Hears(*present, {DeactivateTimeline{}}));
  const auto future = Join(host);
  Say(*future, {SomeMetadata()});
  EXPECT_TRUE(Hears(*future, {Acknowledgement{}, DeactivateTimeline{}}));
}

TEST(Host, RunsPostedActionsEvenWhileTheTargetDoesNotRead) {
  Host host;
  const auto target = Join(host, 4);
  Say(*target, {SomeMetadata(), SomeDirectory()});
  EXPECT_TRUE(host.Post(1, [](HostSession& session) { session.End("enough"); }));
  EXPECT_TRUE(host.AwaitIdle(kLong));
  EXPECT_FALSE(host.Post(1, [](HostSession&) {}));
}

TEST(Host, AHandlerThatBlocksOrThrowsHarmsOnlyItsSession) {
  std::promise<void> release;
  Host host(WithHandler(Handler([&](const Delivery&, HostSession& session) {
                          if (session.id() == 1) release.get_future().wait();
                          if (session.id() == 2) throw std::runtime_error("oops");
                        }),
                        PacketType::kMetadata));
  const auto blocked = Join(host), thrown = Join(host), healthy = Join(host);
  for (const auto* target : {&blocked, &thrown, &healthy}) Say(**target, {SomeMetadata()});
  EXPECT_TRUE(IsHungUpOn(*thrown));
  host.SetCapture({});
  EXPECT_TRUE(Hears(*healthy, kGreeting));
  release.set_value();
  EXPECT_TRUE(Hears(*blocked, kGreeting));
}

TEST(Host, HangsUpOnASilentTargetInTheEnd) {
  Host host({.session = {.handshake_timeout = 1ms}});
  EXPECT_TRUE(IsHungUpOn(*Join(host)));
}

TEST(Host, TurnsTargetsAwayWhenFullOrStopped) {
  Host host({.max_sessions = 1});
  const auto first = Join(host);
  EXPECT_TRUE(IsHungUpOn(*Join(host)));
  EXPECT_EQ(host.session_count(), 1);
  host.Stop();
  EXPECT_TRUE(IsHungUpOn(*first));
  EXPECT_TRUE(IsHungUpOn(*Join(host)));
  EXPECT_EQ(host.session_count(), 0);
}

TEST(TimelineCollector, WaitsForInferencesButNotPastTheSessionsEnd) {
  const auto collector = std::make_shared<TimelineCollector>();
  Host host(WithHandler(collector, PacketType::kTimelineMessages));
  const auto target = Join(host);
  EXPECT_FALSE(collector->AwaitInferences(1, 1ms));
  std::jthread sender([&] {
    WriteAll(*target, Recording("armnn-20.08-file-only"), kLong);
    target->Close();
  });
  EXPECT_TRUE(collector->AwaitInferences(5, Duration::max()));
  EXPECT_FALSE(collector->AwaitInferences(6, Duration::max()));
}

TEST(FileOnlyConnection, PlaysTheHostAndRecordsBothDirections) {
  const std::string path = "/tmp/pipecheck-file-only-test-" + std::to_string(getpid());
  const Packets said{SomeMetadata(), SomeDirectory(), PeriodicCapture{1, {{0, 3}}}};
  const Packets heard{Acknowledgement{}, ActivateTimeline{},
                      PeriodicSelection{25ms, {0, 4, 5, 0xffff}}};
  std::thread::id handled_on;
  std::string log;
  auto connection = OpenFileOnlyConnection(
      {.capture = {.period = 25ms},
       .target_file = std::make_shared<CaptureFile>(path + ".target"),
       .host_file = std::make_shared<CaptureFile>(path + ".host"),
       .on_session =
           WithHandler(Handler([&](auto&&...) { handled_on = std::this_thread::get_id(); }),
                       PacketType::kPeriodicCapture)
               .on_session,
       .log = [&](std::string_view line) { log += line; }});
  Say(*connection, {said[0], said[1]}, ByteOrder::kBig);
  EXPECT_TRUE(Hears(*connection, heard, ByteOrder::kBig));
  Say(*connection, {said[2]}, ByteOrder::kBig);
  connection.reset();

  EXPECT_THAT(handled_on,
              testing::Not(testing::AnyOf(std::thread::id(), std::this_thread::get_id())));
  EXPECT_THAT(log, testing::HasSubstr("\"Jobs\" 3"));
  EXPECT_EQ(FileBytes(path + ".target"), Encoded(said, ByteOrder::kBig));
  EXPECT_EQ(FileBytes(path + ".host"), Encoded(heard, ByteOrder::kBig));
  unlink((path + ".target").c_str());
  unlink((path + ".host").c_str());
}

}  // namespace
}  // namespace pipecheck::hosting
