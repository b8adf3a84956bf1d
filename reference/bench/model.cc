// The memory and time that the host's timeline model takes as a recording grows.

#include <malloc.h>

#include "pipecheck/host/timeline_model.h"
#include "reference/bench/table.h"
#include "reference/bench/workloads.h"

namespace pipecheck::bench {
namespace {

constexpr std::size_t kFewInferences = 8'000;

std::size_t HeapInUse() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// The most, at any point after the first tenth of the stream.
double BytesPerEvent(const Bytes& stream, std::size_t inferences) {
  const std::size_t before = HeapInUse();
  TimelineModel model;
  double most = 0;
  DecodeStream(stream, model, [&] {
    if (model.completed_inferences() < inferences / 10) return;
    const auto size = static_cast<double>(HeapInUse() - before);
    most = std::max(most, size / static_cast<double>(model.event_count()));
  });
  return most;
}

double NanosecondsPerEvent(const Bytes& stream, std::size_t inferences) {
  malloc_trim(0);  // So that a small model, like a big one, pays for its pages.
  TimelineModel model;
  const double time = Nanoseconds([&] { DecodeStream(stream, model); });
  Require(model.completed_inferences() == inferences, "the model has every inference");
  return time / static_cast<double>(model.event_count());
}

}  // namespace

void MeasureModel(Table& table) {
  const Bytes few = RecordInferences(kFewInferences);
  const Bytes many = RecordInferences(10 * kFewInferences);
  const double size = BytesPerEvent(many, 10 * kFewInferences);
  table.Add({.work = "Hold the timeline model",
             .measured = fmt::format("{:.0f} bytes per event", size),
             .goal = "at most 150",
             .met = size <= 150});

  std::vector<double> small, big;
  for (int repeat = 0; repeat < 5; ++repeat) {
    small.push_back(NanosecondsPerEvent(few, kFewInferences));
    big.push_back(NanosecondsPerEvent(many, 10 * kFewInferences));
  }
  const double ratio = Median(big) / Median(small);
  table.Add(
      {.work = "Build it from 2 million events",
       .measured = fmt::format("{:.0f} ns per event", Median(big)),
       .beside = fmt::format("a tenth as many: {:.0f} ns; ratio {:.2f}", Median(small), ratio),
       .goal = "linear: ratio at most 1.25",
       .met = ratio <= 1.25});
}

}  // namespace pipecheck::bench
