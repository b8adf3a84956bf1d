// Two connections joined in memory, which behave as the ends of a socket do.
#pragma once

#include <cstddef>
#include <memory>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"

namespace pipecheck::mocks {

struct MemoryPairOptions {
  // The unread bytes that each direction holds. Past this, writes are short and then wait.
  std::size_t capacity = std::size_t{256} << 10;
  // For tests with one thread: a call that would wait sleeps out its timeout on this clock, which
  // must outlive the pair. Without a clock, and for Duration::max(), it really waits.
  Clock* clock = nullptr;
};

// The ends are alike; their names are for the reader. Destroying an end closes it.
struct MemoryPair {
  std::unique_ptr<Connection> target;
  std::unique_ptr<Connection> host;
};

// Both ends are safe from many threads and implement PeerHasRead. Throws std::invalid_argument
// for a capacity of 0.
MemoryPair MakeMemoryPair(const MemoryPairOptions& options = {});

}  // namespace pipecheck::mocks
