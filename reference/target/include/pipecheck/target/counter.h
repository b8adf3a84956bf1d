// Counters, and the devices and sets that they belong to.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "pipecheck/target/build.h"
#include "pipecheck/wire/counter_directory.h"

namespace PIPECHECK_TARGET {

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
  friend class DeviceClocks;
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
  // The width of the register whose values go to Set or come from `read`. A running total that goes
  // back has then wrapped. With 0, a total that goes back is reported as an error and a loss.
  std::uint32_t bits = 0;
  // Gives what you would give to Set. It is called only for a selected core, before each sample and
  // often enough to see each wrap, on the capture thread or in CaptureJob. No two calls of this and
  // on_selection overlap, and they must not call CaptureJob, nor stop or wait for the profiler.
  std::function<std::uint64_t(std::uint32_t core)> read{};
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
    // An absolute value must stay right while nobody looks.
    if (Has(core) && (!delta_ || selected(core))) {
      cells_[core].value.fetch_add(amount, std::memory_order_relaxed);
    }
  }

  // For an absolute counter, which must not go below zero.
  void Subtract(std::uint64_t amount, std::uint32_t core = 0) const { Add(-amount, core); }

  // For a delta counter the value is a running total from 0, such as a hardware register's. Give a
  // core's totals in the order of their reading, and at least once for each wrap.
  void Set(std::uint64_t value, std::uint32_t core = 0) const {
    if (!Has(core)) return;
    Cell& cell = cells_[core];
    const std::uint64_t mask = bits_ == 0 ? UINT64_MAX : UINT64_MAX >> (64 - bits_);
    if (!delta_) return cell.value.store(value & mask, std::memory_order_relaxed);
    const std::uint64_t growth = value - cell.total.exchange(value, std::memory_order_relaxed);
    if (bits_ != 0 || growth <= INT64_MAX) {
      Add(growth & mask, core);
    } else if (selected(core)) {
      cell.NoteSetback();
    }
  }

  // Makes `total` the one that the next Set counts from: after you have reset the register, or
  // left its totals out while it was not selected.
  void Rebase(std::uint64_t total, std::uint32_t core = 0) const {
    if (Has(core)) cells_[core].total.store(total, std::memory_order_relaxed);
  }

  // Whether a host wants its values now, periodically or for a job.
  bool selected(std::uint32_t core = 0) const {
    return Has(core) && cells_[core].watchers.load(std::memory_order_relaxed) != 0;
  }

  std::uint32_t cores() const { return cores_; }

 private:
  friend class CounterRegistry;

  // One cache line each, so that cores don't slow each other.
  struct alignas(64) Cell {
    void NoteSetback() {
      went_back = true;
      ++*setbacks;
    }

    std::atomic<std::uint64_t> value = 0;
    std::atomic<std::uint64_t> total = 0;  // The last that Set was given.
    std::atomic<std::uint32_t> watchers = 0;
    std::atomic<bool> newly_selected = false;
    std::atomic<bool> went_back = false;
    std::atomic<std::uint64_t>* setbacks = nullptr;  // Of all counters.
  };

  bool Has(std::uint32_t core) const { return kCompiledIn && core < cores_; }

  Cell* cells_ = nullptr;
  std::uint32_t cores_ = 0;
  std::uint8_t bits_ = 0;
  bool delta_ = true;
};

}  // namespace PIPECHECK_TARGET
