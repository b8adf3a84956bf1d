#include "reference/target/tick_scale.h"

#include <algorithm>
#include <chrono>

namespace pipecheck::target {
namespace {

// A pair this close to the line leaves it as it is.
constexpr Duration kTolerance(100);
constexpr Duration kRateWindow = std::chrono::seconds(1);

double RateBetween(const ClockPair& from, const ClockPair& to) {
  return static_cast<double>((to.time - from.time).count()) /
         static_cast<double>(to.ticks - from.ticks);
}

}  // namespace

void TickScale::Add(const ClockPair& pair) {
  if (empty()) {
    MeasureRate(pair);
    Push({pair.ticks, pair.time, rate_});
  } else {
    if (pair.ticks <= latest_.ticks || pair.time <= latest_.time) return;
    if (Leaps(pair)) Restart();
    MeasureRate(pair);
    if (std::chrono::abs(ToTime(pair.ticks) - pair.time) > kTolerance) SteerTo(pair);
    Keep(pair.ticks);
  }
  latest_ = pair;
}

bool TickScale::Leaps(const ClockPair& pair) const {
  if (traits_.nominal_rate == 0 && !measured_) return pair.ticks < latest_.ticks;
  const auto elapsed = static_cast<double>((pair.time - latest_.time).count());
  const double off = elapsed - static_cast<double>(pair.ticks - latest_.ticks) * rate_;
  return std::max(off, -off) > static_cast<double>(traits_.noise.count()) + traits_.drift * elapsed;
}

void TickScale::Restart() {
  older_.reset();
  measured_ = false;
}

std::int64_t TickScale::TicksAt(TimePoint time) const {
  if (rate_ == 0) return latest_.ticks;
  const auto elapsed = static_cast<double>((time - latest_.time).count());
  return latest_.ticks + static_cast<std::int64_t>(elapsed / rate_);
}

void TickScale::Push(const Bend& bend) {
  bends_[count_++ % bends_.size()] = last_ = bend;
  fixed_ = bend.ticks;
}

TimePoint TickScale::Search(std::int64_t ticks) const {
  const auto at = [&](std::size_t index) { return bends_[index % bends_.size()]; };
  std::size_t low = count_ - std::min(count_, bends_.size());
  if (Bend oldest = at(low); ticks < oldest.ticks) {
    oldest.rate = low == 0 && traits_.nominal_rate != 0 ? traits_.nominal_rate : rate_;
    return oldest.At(ticks);
  }
  for (std::size_t high = count_ - 1; high - low > 1;) {
    const std::size_t middle = low + (high - low) / 2;
    (at(middle).ticks <= ticks ? low : high) = middle;
  }
  return at(low).At(ticks);
}

void TickScale::MeasureRate(const ClockPair& pair) {
  if (!older_) older_ = newer_ = pair;
  if (pair.time - newer_.time >= kRateWindow) {
    older_ = newer_;
    newer_ = pair;
  }
  if (pair.time - older_->time < traits_.baseline) return;
  rate_ = RateBetween(*older_, pair);
  measured_ = true;
}

void TickScale::SteerTo(const ClockPair& pair) {
  const ClockPair fixed{fixed_, last_.At(fixed_)};
  const Bend wanted{pair.ticks, pair.time, rate_};
  if (pair.ticks > fixed.ticks && pair.time >= fixed.time) {
    Push({fixed.ticks, fixed.time, RateBetween(fixed, pair)});
    Push(wanted);
  } else if (const Duration ahead = fixed.time - wanted.At(fixed.ticks); ahead <= Duration(0)) {
    Push({fixed.ticks + 1, wanted.At(fixed.ticks + 1), rate_});
  } else if (rate_ != 0) {
    // Times were given out that are too late. It runs at half speed until it is right again.
    const auto span = static_cast<std::int64_t>(2 * static_cast<double>(ahead.count()) / rate_);
    const Bend slow{fixed.ticks, fixed.time, rate_ / 2};
    Push(slow);
    Push({fixed.ticks + span, slow.At(fixed.ticks + span), rate_});
  }
}

}  // namespace pipecheck::target
