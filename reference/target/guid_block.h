// GUIDs count up from 1. Each writer takes them in blocks, so that writers share nothing.
#pragma once

#include <atomic>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::target {

struct GuidBlock {
  Guid next = 0;
  Guid end = 0;

  // Makes sure that `count` are left. `source` is the last GUID given to any block.
  void Ensure(Guid count, std::atomic<Guid>& source) {
    if (end - next >= count) return;
    const Guid size = 16 * count;
    next = source.fetch_add(size, std::memory_order_relaxed) + 1;
    end = next + size;
  }
};

}  // namespace pipecheck::target
