// Writes the steps for one row of EpisodeTable after another.
#pragma once

#include <span>

#include "conformance/generator/dimensions.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance {

// The whole walk, from its first step. The rows are all for the first session, or none is.
void PlayEpisodes(WalkBuilder& walk, std::span<const Row> rows);

}  // namespace pipecheck::conformance
