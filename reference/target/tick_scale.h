// Turns the ticks of one clock into the time of another, from pairs of readings of the two.
//
// The result is a line that bends where a pair lies off it. What lies before the latest pair, or
// was fixed with Keep, never changes again. So the same ticks give the same time whenever they are
// converted, and later ticks never give an earlier one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "pipecheck/transport/clock.h"

namespace pipecheck::target {

struct ClockPair {
  std::int64_t ticks = 0;
  TimePoint time{};
};

// It never allocates. Give it a pair before any other call but `empty`.
class TickScale {
 public:
  struct Traits {
    double nominal_rate = 0;  // Nanoseconds for each tick, or 0 if that is not known.
    Duration baseline{};      // The rate is measured over no less than this.
    // A pair that is off by more than this time, plus this share of the time since the pair before,
    // shows that the clock has leapt or stood still. It says nothing about the rate.
    Duration noise{};
    double drift = 0;
  };

  explicit TickScale(const Traits& traits) : traits_(traits), rate_(traits.nominal_rate) {}

  bool empty() const { return count_ == 0; }
  const ClockPair& latest() const { return latest_; }

  // One that is not later than the latest, on both clocks, is ignored.
  void Add(const ClockPair& pair);
  // Whether the pair can't be explained by drift.
  bool Leaps(const ClockPair& pair) const;
  // Measures the rate afresh from the next pair on.
  void Restart();
  // What the clock should read at that time, going by the latest pair.
  std::int64_t TicksAt(TimePoint time) const;

  TimePoint ToTime(std::int64_t ticks) const {
    return ticks >= last_.ticks ? last_.At(ticks) : Search(ticks);
  }
  // Later pairs won't change the times up to here.
  void Keep(std::int64_t ticks) { fixed_ = ticks > fixed_ ? ticks : fixed_; }

 private:
  // The line from here to the next bend.
  struct Bend {
    TimePoint At(std::int64_t later) const {
      return time + Duration(static_cast<std::int64_t>(static_cast<double>(later - ticks) * rate));
    }

    std::int64_t ticks = 0;
    TimePoint time{};
    double rate = 0;
  };

  void Push(const Bend& bend);
  [[gnu::noinline]] TimePoint Search(std::int64_t ticks) const;
  void MeasureRate(const ClockPair& pair);
  void SteerTo(const ClockPair& pair);

  Traits traits_;
  double rate_;
  bool measured_ = false;
  ClockPair latest_;
  // The rate is measured from the older of these two, which are at least a second apart.
  std::optional<ClockPair> older_;
  ClockPair newer_;
  std::array<Bend, 256> bends_{};  // The latest ones.
  Bend last_;
  std::size_t count_ = 0;
  std::int64_t fixed_ = 0;
};

}  // namespace pipecheck::target
