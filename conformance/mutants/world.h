// What a test peer can reach: a simulation with a fake clock, or the real machine.

#pragma once

#include <cstddef>
#include <memory>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::conformance::mutants {

// A peer throws this to die.
struct Crash {};
// Or this, to exit with status 0.
struct Exit {};

// No call waits.
class World {
 public:
  virtual ~World() = default;
  virtual TimePoint Now() const = 0;
  // CLOCK_MONOTONIC_RAW.
  virtual Duration RawNow() const = 0;
  // A target's new connection to the host, or a host's next waiting target. May be null.
  virtual std::unique_ptr<Connection> Meet() = 0;
  // Standard input and output, or null if the peer is not run as an adapter.
  virtual Connection* adapter() = 0;
  // Takes this much memory for good. So large a block stays untouched, as a stack mostly does.
  static constexpr std::size_t kUntouched = std::size_t{4} << 20;
  virtual void Allocate(std::size_t bytes) = 0;
  virtual void LeakDescriptor() = 0;
  // For this turn, its thread never sleeps, or never runs.
  virtual void Spin() = 0;
  virtual void Block() = 0;
  // Whether an attempt to take a target has just failed for want of descriptors.
  virtual bool OutOfDescriptors() const = 0;
  // SIGTERM has come, or the adapter's input has been closed.
  virtual bool ToldToEnd() const = 0;
};

}  // namespace pipecheck::conformance::mutants
