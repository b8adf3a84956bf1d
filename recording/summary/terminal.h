// A summary and a comparison as lines of text.
#pragma once

#include <iosfwd>

#include "recording/summary/comparison.h"
#include "recording/summary/summary.h"

namespace pipecheck::recording {

void Print(const Summary& summary, std::ostream& out);
void Print(const Comparison& comparison, std::ostream& out);

}  // namespace pipecheck::recording
