// The counter directory (0/2): what a target can count.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pipecheck {

// Devices, sets and counters are numbered separately. Device or set 0 means none.
using Uid = std::uint16_t;

enum class CounterClass : std::uint16_t { kDelta = 0, kAbsolute = 1 };
enum class Interpolation : std::uint16_t { kLinear = 0, kStep = 1 };

struct DeviceRecord {
  Uid uid = 0;
  std::uint16_t cores = 0;
  std::string name{};

  bool operator==(const DeviceRecord&) const = default;
};

struct SetRecord {
  Uid uid = 0;
  std::uint16_t count = 0;  // How many of its counters can be active at once.
  std::string name{};

  bool operator==(const SetRecord&) const = default;
};

struct CounterRecord {
  Uid first_uid = 0;
  Uid last_uid = 0;  // Included. A counter has one uid for each core of its device.
  Uid device = 0;
  Uid set = 0;
  CounterClass counter_class = CounterClass::kDelta;
  Interpolation interpolation = Interpolation::kLinear;
  double multiplier = 1;
  std::string name{};
  std::string description{};
  std::string units{};  // Empty for none.

  bool operator==(const CounterRecord&) const = default;
};

struct CategoryRecord {
  std::string name{};
  std::vector<CounterRecord> counters{};
  Uid old_device = 0;  // Only the 20.02 form has these two.
  Uid old_set = 0;

  bool operator==(const CategoryRecord&) const = default;
};

struct CounterDirectory {
  std::vector<DeviceRecord> devices{};
  std::vector<SetRecord> sets{};
  std::vector<CategoryRecord> categories{};

  // Every counter uid, once, in ascending order.
  std::vector<Uid> Uids() const;
  // The record that spans `uid`, or null. Linear in the number of records.
  const CounterRecord* Find(Uid uid) const;

  bool operator==(const CounterDirectory&) const = default;
};

}  // namespace pipecheck
