// The formats of `pipecheck export`. docs/export.md describes them.
#pragma once

#include <iosfwd>
#include <memory>

#include "recording/export/profile.h"

namespace pipecheck::reports {

// Trace Event JSON, for Perfetto and chrome://tracing.
std::unique_ptr<ProfileWriter> MakeTraceEventWriter(std::ostream& out);

// A row for each counter sample.
std::unique_ptr<ProfileWriter> MakeCsvWriter(std::ostream& out);

}  // namespace pipecheck::reports
