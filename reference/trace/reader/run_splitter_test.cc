#include "reference/trace/reader/run_splitter.h"

#include <algorithm>
#include <vector>

#include <gmock/gmock.h>

#include "reference/wire/encoder.h"

namespace pipecheck::trace {
namespace {

using testing::ElementsAre;

Bytes Stream(const std::vector<Packet>& packets, ByteOrder order = ByteOrder::kLittle) {
  Bytes bytes;
  for (const Packet& packet : packets) Encoder(order).Append(packet, bytes);
  return bytes;
}

// Expects the splitter to give back `runs`, in whatever pieces they are fed.
void ExpectRuns(const std::vector<Bytes>& runs) {
  Bytes joined;
  for (const Bytes& run : runs) joined.insert(joined.end(), run.begin(), run.end());
  for (const std::size_t step : {std::size_t{1}, std::size_t{7}, std::size_t{100}, joined.size()}) {
    std::vector<Bytes> found(1);
    const PieceSink sink = [&](const Piece& piece) {
      if (piece.between_runs) found.emplace_back();
      found.back().insert(found.back().end(), piece.bytes.begin(), piece.bytes.end());
    };
    RunSplitter splitter(sink);
    for (std::size_t at = 0; at < joined.size(); at += step)
      splitter.Feed({.bytes = ByteView(joined).subspan(at, std::min(step, joined.size() - at))});
    splitter.Finish();
    EXPECT_EQ(found, runs) << "in pieces of " << step;
  }
}

Packet Capture() { return PeriodicCapture{.values = std::vector<CounterValue>(20)}; }

TEST(RunSplitter, SplitsRunsWithTheSameMetadata) {
  const Bytes run = Stream({Metadata{}, Metadata{}, CounterDirectory{}, Capture()});
  ExpectRuns({run, run, run});
}

TEST(RunSplitter, SplitsRunsInEitherByteOrder) {
  const std::vector<Packet> run{Metadata{}, CounterDirectory{}, Capture()};
  ExpectRuns({Stream(run, ByteOrder::kBig), Stream(run, ByteOrder::kBig), Stream(run)});
}

TEST(RunSplitter, KeepsARunThatRepeatsItsMetadata) {
  ExpectRuns({Stream({Metadata{}, CounterDirectory{}, Metadata{}, Capture(), Metadata{}})});
}

TEST(RunSplitter, FindsTheRunAfterOneThatWasCutOff) {
  const Bytes run = Stream({Metadata{}, CounterDirectory{}, Capture()});
  for (const std::ptrdiff_t missing : {16, 17, 60, 127})
    ExpectRuns({Bytes(run.begin(), run.end() - missing), run});
}

TEST(RunSplitter, HoldsNoWholePacketOfARunBack) {
  const Bytes run = Stream({Metadata{}, CounterDirectory{}, Capture()});
  std::vector<std::size_t> sizes;
  const PieceSink sink = [&](const Piece& piece) { sizes.push_back(piece.bytes.size()); };
  RunSplitter splitter(sink);
  splitter.Feed({.bytes = run});
  EXPECT_THAT(sizes, ElementsAre(run.size()));
}

}  // namespace
}  // namespace pipecheck::trace
