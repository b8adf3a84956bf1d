// Counters, and the devices and sets that they belong to.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::target {

class CounterRegistry;

// The result of a registration. A refused one is safe to use, and does nothing.
class Registration {
 public:
  bool ok() const { return error_.empty(); }
  const std::string& error() const { return error_; }
  // Its uid on the wire; for a multi-core counter, that of core 0.
  Uid uid() const { return uid_; }

 private:
  friend class CounterRegistry;
  Uid uid_ = 0;
  std::string error_;
};

// A default Device or CounterSet means none.
class Device : public Registration {};
class CounterSet : public Registration {};

struct DeviceSpec {
  std::string name{};
  std::uint16_t cores = 1;
};

struct SetSpec {
  std::string name{};       // Letters, digits and _.
  std::uint16_t count = 1;  // How many of its counters the host should select at once.
};

// All text is ASCII. The category and units hold only letters, digits and _.
struct CounterSpec {
  std::string category{};
  std::string name{};
  std::string description{};
  std::string units{};
  CounterClass counter_class = CounterClass::kDelta;
  Interpolation interpolation = Interpolation::kLinear;
  double multiplier = 1;
  Device device{};  // The counter has one value for each of its cores.
  CounterSet set{};
};

// Copy it freely, and use it from any thread while its profiler lives. No call takes a lock. A core
// that the counter lacks is ignored.
//
// A delta counter sends what was added since its last sample, or since it was selected; what
// doesn't fit in 32 bits goes into the next sample. An absolute one sends its value, at most
// 2^32-1.
class Counter : public Registration {
 public:
  void Add(std::uint64_t amount, std::uint32_t core = 0) const {
    if (core < cores_ && cells_[core].watchers.load(std::memory_order_relaxed) != 0) {
      cells_[core].value.fetch_add(amount, std::memory_order_relaxed);
    }
  }

  // For an absolute counter, which must not go below zero.
  void Subtract(std::uint64_t amount, std::uint32_t core = 0) const { Add(-amount, core); }

  // For a delta counter the value is a running total, such as a hardware register's.
  void Set(std::uint64_t value, std::uint32_t core = 0) const {
    if (core < cores_) cells_[core].value.store(value, std::memory_order_relaxed);
  }

  std::uint32_t cores() const { return cores_; }

 private:
  friend class CounterRegistry;

  // One cache line each, so that cores don't slow each other.
  struct alignas(64) Cell {
    std::atomic<std::uint64_t> value = 0;
    std::atomic<std::uint32_t> watchers = 0;
  };

  Cell* cells_ = nullptr;
  std::uint32_t cores_ = 0;
};

}  // namespace pipecheck::target
