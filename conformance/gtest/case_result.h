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

reports::Policy PolicyOf(const Options& options);

CaseResult ResultOf(const conformance::Case& test_case, const reports::Outcome& outcome,
                    const Options& options);

// Why the feature is not there to be tested, or can't conform. The cases' own tests judge its
// rules.
std::vector<std::string> CheckClaim(
    Side side, const std::string& name, const Options& options,
    const std::function<reports::Outcome(const conformance::Case&)>& run);

}  // namespace pipecheck::gtest
