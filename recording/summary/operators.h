// What kind of work each layer does, where the trace tells it.
#pragma once

#include <string>
#include <vector>

#include "recording/summary/summary.h"

namespace pipecheck::recording {

// From a property, or from a name that Arm NN's TensorFlow Lite parser has made, such as
// "Conv2D:0:12". Empty if neither tells.
std::string OperatorOf(const Slice& execution);

// The slowest first. Empty if no layer has an operator.
std::vector<OperatorSummary> TotalsByOperator(const std::vector<LayerSummary>& layers);

}  // namespace pipecheck::recording
