// An export is JSON that a viewer can draw, and is the same however the stream is cut. A summary
// can be made of any stream, and is no slower than itself.
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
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

// Lets two writers share one reading, which takes most of the time.
class Both : public recording::ProfileWriter {
 public:
  using Session = recording::Session;

  Both(ProfileWriter& first, ProfileWriter& second) : writers_{&first, &second} {}

  bool WantsSlices() const override { return true; }
  void OnSession(const Session& session) override { Tell(&ProfileWriter::OnSession, session); }
  void OnCounters(const Session& session, const recording::NamedCounters& counters) override {
    Tell(&ProfileWriter::OnCounters, session, counters);
  }
  void OnSlice(const Session& session, const recording::Slice& slice) override {
    Tell(&ProfileWriter::OnSlice, session, slice);
  }
  void OnSample(const Session& session, const recording::Sample& sample) override {
    Tell(&ProfileWriter::OnSample, session, sample);
  }
  void OnLoss(const Session& session, const recording::Loss& loss) override {
    Tell(&ProfileWriter::OnLoss, session, loss);
  }
  void OnSessionEnd(const Session& session, std::uint64_t start) override {
    Tell(&ProfileWriter::OnSessionEnd, session, start);
  }
  void Finish() override { Tell(&ProfileWriter::Finish); }

 private:
  void Tell(auto method, const auto&... arguments) {
    for (ProfileWriter* writer : writers_) (writer->*method)(arguments...);
  }

  std::array<ProfileWriter*, 2> writers_;
};

recording::ProfileTotals Read(ByteView stream, std::size_t piece_size,
                              recording::ProfileWriter& writer) {
  recording::ProfileReader reader(writer);
  InPieces(stream, piece_size, [&](ByteView piece) { reader.Feed({.bytes = piece}); });
  return reader.Finish();
}

struct TraceEvents {
  std::ostringstream out;
  std::uint64_t size = 0;
  std::unique_ptr<recording::ProfileWriter> writer = recording::MakeTraceEventWriter(out, size);
};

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

void CheckSummary(const recording::Summary& summary) {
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
  TraceEvents whole;
  recording::Summarizer summarizer;
  Both both(*whole.writer, summarizer);
  const recording::ProfileTotals totals = Read(input, 0, both);
  CheckSummary(summarizer.Take(totals));

  TraceEvents cut;
  Read(input, PieceSizeFor(input), *cut.writer);
  const std::string text = whole.out.str();
  Require(text == cut.out.str(), "any split of a stream gives the same export");
  const auto json = nlohmann::json::parse(text, nullptr, false);
  Require(!json.is_discarded(), "an export is JSON");
  CheckNesting(json.at("traceEvents"));

  std::ostringstream csv;
  const recording::ProfileTotals of_csv = Read(input, 0, *recording::MakeCsvWriter(csv));
  Require(of_csv.samples == totals.samples &&
              std::cmp_equal(std::ranges::count(csv.str(), '\n'),
                             of_csv.samples + of_csv.counter_losses + 1),
          "the CSV has a line for each sample, and each loss of samples");
}

}  // namespace pipecheck::fuzz
