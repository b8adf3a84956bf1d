// A small SVG picture for a README, with the features that conform.
#pragma once

#include <string>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

std::string RenderBadge(const Verdict& verdict);

}  // namespace pipecheck::reports
