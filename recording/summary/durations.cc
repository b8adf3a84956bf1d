#include "recording/summary/durations.h"

#include <bit>
#include <cmath>
#include <utility>

namespace pipecheck::recording {
namespace {

// To the middle of the values that share its first 11 bits.
std::uint64_t Rounded(std::uint64_t value) {
  const int dropped = 64 - std::countl_zero(value) - 11;
  return dropped <= 0 ? value : (value >> (dropped - 1) | 1) << (dropped - 1);
}

}  // namespace

void Durations::Add(std::uint64_t duration) {
  tally_.Add(static_cast<double>(duration));
  bins_.push_back({duration, 1});
  sorted_ = false;
  RoundIfFull();
}

void Durations::Merge(const Durations& other) {
  tally_.Merge(other.tally_);
  bins_.insert(bins_.end(), other.bins_.begin(), other.bins_.end());
  sorted_ = false;
  RoundIfFull();
}

void Durations::RoundIfFull() {
  if (bins_.size() <= full_) return;
  for (Bin& bin : bins_) bin.value = Rounded(bin.value);
  Sort();
  std::size_t last = 0;
  for (std::size_t i = 1; i < bins_.size(); ++i) {
    if (bins_[i].value == bins_[last].value) {
      bins_[last].count += bins_[i].count;
    } else {
      bins_[++last] = bins_[i];
    }
  }
  bins_.resize(last + 1);
  full_ = std::max(kExact - 1, 2 * bins_.size());
}

void Durations::Sort() const {
  if (!std::exchange(sorted_, true)) std::ranges::sort(bins_, {}, &Bin::value);
}

double Durations::AtRank(std::uint64_t rank) const {
  Sort();
  for (const Bin& bin : bins_) {
    if (rank < bin.count)
      return std::clamp(static_cast<double>(bin.value), tally_.least, tally_.most);
    rank -= bin.count;
  }
  return tally_.most;
}

double Durations::Median() const { return (AtRank((count() - 1) / 2) + AtRank(count() / 2)) / 2; }

double Durations::Percentile(unsigned percent) const {
  return AtRank((count() * percent + 99) / 100 - 1);
}

double Durations::MedianMargin() const {
  // The number of runs below the true median is binomial, with a deviation of sqrt(n) / 2.
  const auto n = static_cast<double>(count());
  const auto rank = static_cast<std::uint64_t>(std::max(0.0, (n - 1) / 2 - 0.98 * std::sqrt(n)));
  return std::max(Median() - AtRank(rank), AtRank(count() - 1 - rank) - Median());
}

}  // namespace pipecheck::recording
