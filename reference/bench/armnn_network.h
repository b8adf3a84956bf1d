// Debian's Arm NN, through its public API.
#pragma once

#include <functional>

namespace pipecheck::bench {

// Loads kLayers layers between an input and an output, and gives a function that runs an inference.
// With profiling, a host must be at Arm's socket name until the function is destroyed.
std::function<void()> LoadArmNnNetwork(bool profiling);

}  // namespace pipecheck::bench
