// The keys of an `expect` step.
#pragma once

#include "conformance/scenario/arguments.h"
#include "conformance/scenario/task.h"

namespace pipecheck::conformance::scenario {

// Throws Mistake.
Expectation ReadExpectation(const Arguments& arguments, Side side);

}  // namespace pipecheck::conformance::scenario
