// Any number of durations in bounded memory, with their median and percentiles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace pipecheck::recording {

struct Tally {
  std::uint64_t count = 0;
  double sum = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void Add(double value) { Merge({1, value, value, value}); }
  void Merge(const Tally& other) {
    count += other.count;
    sum += other.sum;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  double mean() const { return sum / static_cast<double>(count); }
};

// In nanoseconds. The tally is always exact. Beyond kExact durations, the rest is within 0.05%.
class Durations {
 public:
  static constexpr std::size_t kExact = 8192;

  void Add(std::uint64_t duration);
  void Merge(const Durations& other);

  const Tally& tally() const { return tally_; }
  std::uint64_t count() const { return tally_.count; }

  // These need at least one duration.
  double Median() const;
  // The least duration that `percent` of them don't exceed.
  double Percentile(unsigned percent) const;
  // How far the true median may lie from Median(), with a confidence of about 95%. It assumes
  // that runs are independent, and nothing about the shape of their distribution.
  double MedianMargin() const;

 private:
  struct Bin {
    std::uint64_t value;
    std::uint64_t count;
  };

  void RoundIfFull();
  void Sort() const;
  // The shortest has rank 0.
  double AtRank(std::uint64_t rank) const;

  Tally tally_;
  std::size_t full_ = kExact;
  mutable std::vector<Bin> bins_;
  mutable bool sorted_ = true;
};

}  // namespace pipecheck::recording
