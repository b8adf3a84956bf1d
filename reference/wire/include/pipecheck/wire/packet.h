// The meaning of every packet type, as plain values.
#pragma once

#include <chrono>
#include <cstdint>
#include <variant>
#include <vector>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/counter_directory.h"
#include "pipecheck/wire/metadata.h"
#include "pipecheck/wire/packet_type.h"
#include "pipecheck/wire/timeline.h"

namespace pipecheck {

struct Acknowledgement {
  bool operator==(const Acknowledgement&) const = default;
};

struct DirectoryRequest {
  bool operator==(const DirectoryRequest&) const = default;
};

struct ActivateTimeline {
  bool operator==(const ActivateTimeline&) const = default;
};

struct DeactivateTimeline {
  bool operator==(const DeactivateTimeline&) const = default;
};

// A host's selection, or the target's echo of it.
struct PeriodicSelection {
  std::chrono::microseconds period{};  // A u32 on the wire.
  std::vector<Uid> uids{};
  bool empty = false;  // No body at all, not even a period.

  bool Stops() const { return empty || period.count() == 0 || uids.empty(); }
  bool operator==(const PeriodicSelection&) const = default;
};

struct JobSelection {
  std::uint64_t object_id = 0;
  std::vector<Uid> uids{};
  bool empty = false;  // No body at all, not even an object id.

  bool operator==(const JobSelection&) const = default;
};

// On the wire a pair is packed into 6 bytes.
struct CounterValue {
  Uid uid = 0;
  std::uint32_t value = 0;

  bool operator==(const CounterValue&) const = default;
};

struct PeriodicCapture {
  std::uint64_t timestamp = 0;  // Nanoseconds of CLOCK_MONOTONIC_RAW.
  std::vector<CounterValue> values{};

  bool operator==(const PeriodicCapture&) const = default;
};

enum class JobPhase : std::uint8_t { kBefore, kAfter };

struct JobCapture {
  JobPhase phase = JobPhase::kBefore;
  std::uint64_t timestamp = 0;
  std::uint64_t object_id = 0;
  std::vector<CounterValue> values{};

  bool operator==(const JobCapture&) const = default;
};

// A packet of an unknown type, or one whose body could not be decoded.
struct RawPacket {
  PacketType type{};
  Bytes body{};

  bool operator==(const RawPacket&) const = default;
};

using Packet =
    std::variant<Metadata, Acknowledgement, CounterDirectory, DirectoryRequest, PeriodicSelection,
                 JobSelection, ActivateTimeline, DeactivateTimeline, PeriodicCapture, JobCapture,
                 TimelineDirectory, TimelineMessages, RawPacket>;

PacketType TypeOf(const Packet& packet);

}  // namespace pipecheck
