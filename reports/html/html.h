// Pages that are one file each, and need no network.
#pragma once

#include <string>

#include "reports/matrix.h"
#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

std::string RenderHtml(const Report& report, const Verdict& verdict);
std::string RenderHtml(const Matrix& matrix);

}  // namespace pipecheck::reports
