// A connection that misbehaves as real ones do, the same way each time for the same seed.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::mocks {

// Each chance is from 0 to 1, for each call. No fault changes, repeats or reorders a byte. Reads
// and writes draw separately, so two threads don't change each other's faults.
struct Faults {
  std::uint32_t seed = 1;
  double split = 0;        // A read gives only the first part of what has arrived.
  double short_write = 0;  // A write takes only the first part of what it is given.
  double delay = 0;        // A call first waits, for at most max_delay and its timeout.
  Duration max_delay = std::chrono::milliseconds(1);
  double stall = 0;  // That direction moves nothing for stall_length, and calls may time out.
  Duration stall_length = std::chrono::milliseconds(100);
  // The connection is reset once this many bytes are written, even inside a packet.
  std::optional<std::uint64_t> reset_after{};
  Clock* clock = nullptr;  // For the waits. Null means SystemClock().
};

std::unique_ptr<Connection> MakeFaulty(std::unique_ptr<Connection> inner, const Faults& faults);

}  // namespace pipecheck::mocks
