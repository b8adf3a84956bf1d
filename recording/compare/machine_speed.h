// What two single runs show, given that the machine may have been slower in one of them.
//
// A slower machine slows all layers, so the middle layer's ratio is taken for the machine's. A busy
// one also takes turns with other programs, which lengthens only the layers that outlast a turn.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "recording/compare/pools.h"

namespace pipecheck::recording {

struct LayerTimes {
  const Times* before = nullptr;  // Null if it is new.
  const Times* after = nullptr;   // Null if it is gone.
};

struct OwnGrowth {
  double time = 0;  // In one inference, at the baseline's speed, less what other layers have saved.
  std::vector<std::size_t> layers{};  // Those that grew, or are new.
};

// The ratio of the machine's times. It is 1 if no layer tells.
double MachineRatio(std::span<const LayerTimes> layers);

// The growth that a machine of that ratio does not explain.
OwnGrowth GrowthBeyond(double machine, std::span<const LayerTimes> layers);

}  // namespace pipecheck::recording
