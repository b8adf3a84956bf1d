#include "reference/target/counter_reader.h"

#include <algorithm>
#include <chrono>

#include "reference/target/exceptions.h"

namespace pipecheck::target {

std::optional<TimePoint> NextReading(const Readings& readings, TimePoint now) {
  constexpr std::uint32_t kNeverWraps = 56;  // That takes seven weeks.
  constexpr std::int64_t kCountsPerNanosecond = 16;
  if (!readings) return std::nullopt;
  std::uint32_t bits = kNeverWraps;
  for (const CounterRegistry::Entry& entry : *readings) {
    if (entry.delta && entry.source->bits != 0) bits = std::min(bits, entry.source->bits);
  }
  if (bits == kNeverWraps) return std::nullopt;
  const Duration wrap((std::int64_t{1} << bits) / kCountsPerNanosecond);
  return now + std::max<Duration>(wrap, std::chrono::milliseconds(1));
}

void CounterReader::Read(std::uint64_t revision, std::span<const Readings> readings) {
  const std::lock_guard lock(mutex_);
  if (revision > told_revision_) {
    told_revision_ = revision;
    try {
      if (on_selection_) on_selection_();
    } catch (...) {
      report_(ErrorOfException([] { return "on_selection"; }));
    }
  }
  for (const Readings& some : readings) {
    if (!some) continue;
    for (const CounterRegistry::Entry& entry : *some) Read(entry);
  }
}

void CounterReader::Read(const CounterRegistry::Entry& entry) try {
  const CounterRegistry::Source& source = *entry.source;
  const std::uint64_t value = source.read(entry.core);
  // What a register counted before its selection is no part of the first sample.
  if (entry.cell->newly_selected.exchange(false)) source.counter.Rebase(value, entry.core);
  source.counter.Set(value, entry.core);
} catch (...) {
  report_(ErrorOfException([&] { return "counter " + entry.source->name; }));
}

}  // namespace pipecheck::target
