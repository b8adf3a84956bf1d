// The formats of `pipecheck export`. docs/profiling.md describes them.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>

#include "recording/profile/profile.h"

namespace pipecheck::recording {

// Trace Event JSON, for Perfetto and chrome://tracing. It adds the bytes that it writes to `size`.
std::unique_ptr<ProfileWriter> MakeTraceEventWriter(std::ostream& out, std::uint64_t& size);

// A row for each counter sample.
std::unique_ptr<ProfileWriter> MakeCsvWriter(std::ostream& out);

}  // namespace pipecheck::recording
