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

// A row for each execution of a workload. The columns are known only at the end, so the rows wait
// in a temporary file. Throws std::system_error if that fails.
std::unique_ptr<ProfileWriter> MakeExecutionWriter(std::ostream& out);

}  // namespace pipecheck::recording
