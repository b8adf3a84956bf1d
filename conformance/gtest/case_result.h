// What a case's outcome means for its test.
#pragma once

#include <string>
#include <vector>

#include "conformance/cases/case.h"
#include "pipecheck/gtest/conformance.h"

namespace pipecheck::gtest {

struct CaseResult {
  std::vector<std::string> failures{};
  std::vector<std::string> warnings{};
  std::string skip_reason{};  // Counts only without failures.
};

CaseResult ResultOf(const conformance::Case& test_case, const reports::Outcome& outcome,
                    const Options& options);

}  // namespace pipecheck::gtest
