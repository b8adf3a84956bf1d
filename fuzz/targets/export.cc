// An export is JSON that a viewer can draw, and is the same however the stream is cut. A summary
// can be made of any stream, and is no slower than itself.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "fuzz/targets/script.h"
#include "fuzz/targets/targets.h"
#include "recording/compare/terminal.h"
#include "recording/export/writers.h"
#include "recording/profile/profile_reader.h"
#include "recording/summary/summarizer.h"
#include "recording/summary/terminal.h"

namespace pipecheck::fuzz {
namespace {

struct Exported {
  std::string text;
  recording::ProfileTotals totals;
};

Exported Export(ByteView stream, std::size_t piece_size, bool csv) {
  std::ostringstream out;
  std::uint64_t size = 0;
  const auto writer =
      csv ? recording::MakeCsvWriter(out) : recording::MakeTraceEventWriter(out, size);
  recording::ProfileReader reader(*writer);
  InPieces(stream, piece_size, [&](ByteView piece) { reader.Feed({.bytes = piece}); });
  const recording::ProfileTotals totals = reader.Finish();
  return {out.str(), totals};
}

// Viewers drop a slice that begins inside another on its track, and ends outside it.
void CheckNesting(const nlohmann::json& events) {
  struct Drawn {
    std::pair<std::uint32_t, std::uint32_t> track;
    std::int64_t start;
    std::int64_t end;
  };
  constexpr double kLastExactMicrosecond = 1e12;
  std::vector<Drawn> drawn;
  for (const nlohmann::json& event : events) {
    if (event.at("ph").get<std::string>() != "X") continue;
    const auto start = event.at("ts").get<double>();
    const auto length = event.at("dur").get<double>();
    Require(start + length < 0x1.01p64 / 1000, "a slice does not end before it begins");
    if (start + length > kLastExactMicrosecond) continue;
    const Drawn slice{{event.at("pid").get<std::uint32_t>(), event.at("tid").get<std::uint32_t>()},
                      std::llround(start * 1000),
                      std::llround(start * 1000) + std::llround(length * 1000)};
    const auto crosses = [](const Drawn& a, const Drawn& b) {
      return a.track == b.track && a.start < b.start && b.start < a.end && a.end < b.end;
    };
    for (const Drawn& other : drawn) {
      Require(!crosses(slice, other) && !crosses(other, slice), "the slices of a track nest");
    }
    drawn.push_back(slice);
  }
}

void CheckSummary(ByteView stream) {
  recording::Summarizer summarizer;
  recording::ProfileReader reader(summarizer);
  reader.Feed({.bytes = stream});
  const recording::Summary summary = summarizer.Take(reader.Finish());
  recording::Pools pools;
  pools.AddEachSession(summary);
  const recording::Comparison comparison = Compare(pools, pools, {.max_slowdown = 0});
  Require(comparison.gate != recording::Gate::kFails, "a trace is no slower than itself");
  std::ostringstream out;
  Print(summary, out);
  Print(comparison, out);
  Require(out.str().find('\x1b') == std::string::npos, "a summary has no control sequence");
}

}  // namespace

void FuzzExport(ByteView input) {
  const Exported whole = Export(input, 0, false);
  Require(whole.text == Export(input, PieceSizeFor(input), false).text,
          "any split of a stream gives the same export");
  const auto json = nlohmann::json::parse(whole.text, nullptr, false);
  Require(!json.is_discarded(), "an export is JSON");
  CheckNesting(json.at("traceEvents"));

  const Exported csv = Export(input, 0, true);
  Require(csv.totals.samples == whole.totals.samples &&
              std::cmp_equal(std::ranges::count(csv.text, '\n'),
                             csv.totals.samples + csv.totals.counter_losses + 1),
          "the CSV has a line for each sample, and each loss of samples");
  CheckSummary(input);
}

}  // namespace pipecheck::fuzz
