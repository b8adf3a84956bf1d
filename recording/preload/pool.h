// Raises the limit of Arm NN's pool of packet buffers. Arm NN allows itself 15, and throws into the
// program when its sending thread has not run before those are full.
//
// The pool is always asked for a buffer through its virtual table. So this replaces that entry, and
// raises the limit of each pool that then comes by.
#pragma once

#include <cstddef>

#include "recording/preload/status.h"

namespace pipecheck::preload {

// The most that a pool may hold, and also a relay. Both allocate only what they need.
std::size_t MemoryAllowance();

// Call it before a runtime is created. `library` is Arm NN's handle from dlopen. This also
// installs the hook of last_buffer.h.
void HookPool(void* library, Status& status);

// Whether the hook is in place, and has recognised the pools that it has met.
bool IsPoolRaised(void* library);

}  // namespace pipecheck::preload
