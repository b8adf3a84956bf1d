#include "pipecheck/mocks/memory_pair.h"

#include <numeric>
#include <thread>

#include <gtest/gtest.h>

#include "pipecheck/mocks/fake_clock.h"

namespace pipecheck::mocks {
namespace {

using namespace std::chrono_literals;

TEST(MemoryPair, WritesAreShortAndThenTimeOutWhenFull) {
  const auto pair = MakeMemoryPair({.capacity = 3});
  EXPECT_EQ(pair.target->Write(Bytes{1, 2, 3, 4}, 0s).size, 3);
  EXPECT_EQ(pair.target->Write(Bytes{4}, 0s).status, IoStatus::kTimeout);
  EXPECT_EQ(pair.target->PeerHasRead(), false);

  Bytes read(3);
  EXPECT_EQ(pair.host->Read(read, 0s).size, 3);
  EXPECT_EQ(read, (Bytes{1, 2, 3}));
  EXPECT_EQ(pair.target->PeerHasRead(), true);
}

TEST(MemoryPair, BytesOutliveTheirSender) {
  auto pair = MakeMemoryPair();
  pair.target->Write(Bytes{7}, 0s);
  pair.target.reset();

  Bytes read(4);
  EXPECT_EQ(pair.host->Write(read, 0s).status, IoStatus::kClosed);
  EXPECT_EQ(pair.host->Read(read, 0s).size, 1);
  EXPECT_TRUE(pair.host->IsOpen());
  EXPECT_EQ(pair.host->Read(read, 0s).status, IoStatus::kClosed);
  EXPECT_FALSE(pair.host->IsOpen());
}

TEST(MemoryPair, ClosingWakesAReader) {
  const auto pair = MakeMemoryPair();
  const std::jthread closer([&] { pair.host->Close(); });
  Bytes read(1);
  EXPECT_EQ(pair.host->Read(read, Duration::max()).status, IoStatus::kClosed);
}

TEST(MemoryPair, CarriesMoreThanItsCapacityBetweenThreads) {
  const auto pair = MakeMemoryPair({.capacity = 7});
  Bytes sent(1000);
  std::iota(sent.begin(), sent.end(), 0);
  const std::jthread writer([&] {
    for (ByteView rest = sent; !rest.empty();) {
      rest = rest.subspan(pair.target->Write(rest, Duration::max()).size);
    }
  });
  Bytes read(sent.size());
  for (std::span rest = read; !rest.empty();) {
    rest = rest.subspan(pair.host->Read(rest, Duration::max()).size);
  }
  EXPECT_EQ(read, sent);
}

TEST(MemoryPair, SpendsTimeoutsOnItsClock) {
  FakeClock clock(TimePoint{});
  const auto pair = MakeMemoryPair({.clock = &clock});
  Bytes read(1);
  EXPECT_EQ(pair.host->Read(read, 5h).status, IoStatus::kTimeout);
  clock.SleepUntil(TimePoint(1h));
  EXPECT_EQ(clock.Now(), TimePoint(5h));
}

}  // namespace
}  // namespace pipecheck::mocks
