#include "pipecheck/mocks/faulty_connection.h"

#include <numeric>

#include <gtest/gtest.h>

#include "pipecheck/mocks/fake_clock.h"
#include "pipecheck/mocks/memory_pair.h"
#include "pipecheck/mocks/printers.h"

namespace pipecheck::mocks {
namespace {

using namespace std::chrono_literals;

// Sends 200 bytes through two faulty ends, and gives the size that each call moved.
std::vector<std::size_t> PiecesWithSeed(std::uint32_t seed) {
  auto pair = MakeMemoryPair();
  const auto writer = MakeFaulty(std::move(pair.target), {.seed = seed, .short_write = 1});
  const auto reader = MakeFaulty(std::move(pair.host), {.seed = seed, .split = 1});
  Bytes sent(200);
  std::iota(sent.begin(), sent.end(), 0);
  Bytes read(sent.size());
  std::vector<std::size_t> pieces;
  for (ByteView rest = sent; !rest.empty();) {
    rest = rest.subspan(pieces.emplace_back(writer->Write(rest, 0s).size));
  }
  for (std::span rest = read; !rest.empty();) {
    rest = rest.subspan(pieces.emplace_back(reader->Read(rest, 0s).size));
  }
  EXPECT_EQ(read, sent);
  return pieces;
}

TEST(FaultyConnection, CutsTheSameWayForTheSameSeed) {
  EXPECT_GE(PiecesWithSeed(1).size(), 4);
  EXPECT_EQ(PiecesWithSeed(1), PiecesWithSeed(1));
  EXPECT_NE(PiecesWithSeed(1), PiecesWithSeed(2));
}

TEST(FaultyConnection, AStallOutlastsShortTimeouts) {
  FakeClock clock(TimePoint{});
  auto pair = MakeMemoryPair();
  const auto faulty =
      MakeFaulty(std::move(pair.target), {.stall = 1, .stall_length = 3s, .clock = &clock});
  EXPECT_EQ(faulty->Write(Bytes{1}, 2s).status, IoStatus::kTimeout);
  EXPECT_EQ(faulty->Write(Bytes{1}, 2s).size, 1);
  EXPECT_EQ(clock.Now(), TimePoint(3s));
}

TEST(FaultyConnection, ADelayIsBounded) {
  FakeClock clock(TimePoint{});
  auto pair = MakeMemoryPair();
  const auto faulty =
      MakeFaulty(std::move(pair.target), {.delay = 1, .max_delay = 1s, .clock = &clock});
  EXPECT_EQ(faulty->Write(Bytes{1}, 1h).size, 1);
  EXPECT_GT(clock.Now(), TimePoint(0s));
  EXPECT_LE(clock.Now(), TimePoint(1s));
}

TEST(FaultyConnection, ResetsAtTheGivenByte) {
  auto pair = MakeMemoryPair();
  const auto faulty = MakeFaulty(std::move(pair.target), {.reset_after = 2});
  Bytes bytes(5);
  EXPECT_EQ(faulty->Write(bytes, 0s).size, 2);
  EXPECT_EQ(faulty->Write(bytes, 0s).error, std::errc::connection_reset);
  EXPECT_EQ(faulty->Read(bytes, 0s).error, std::errc::connection_reset);
  EXPECT_FALSE(faulty->IsOpen());
  EXPECT_EQ(pair.host->Read(bytes, 0s).size, 2);
  EXPECT_EQ(pair.host->Read(bytes, 0s).status, IoStatus::kClosed);
}

}  // namespace
}  // namespace pipecheck::mocks
