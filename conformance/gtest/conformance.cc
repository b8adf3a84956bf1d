#include "pipecheck/gtest/conformance.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include <gtest/gtest.h>

#include "conformance/gtest/case_result.h"
#include "conformance/gtest/object_subject.h"
#include "conformance/scenario/files.h"

namespace pipecheck::gtest {
namespace {

struct Registration {
  const char* file;
  int line;
  Factory factory;
  Options options;

  reports::Outcome Run(const conformance::Case& test_case) const {
    const conformance::Patience patience{options.timeout_scale};
    ObjectSubject subject(factory, options.adapter, patience(conformance::tolerance::kStartUp));
    const conformance::CaseOptions case_options{.timeout_scale = options.timeout_scale,
                                                .policy = PolicyOf(options)};
    return RunCase(test_case, subject, SystemClock(), case_options).outcome;
  }
};

class ClaimTest : public testing::Test {
 public:
  ClaimTest(Side side, std::string feature, Registration registration)
      : side_(side), feature_(std::move(feature)), given_(std::move(registration)) {}

  void TestBody() override {
    const auto run = [&](const conformance::Case& test_case) { return given_.Run(test_case); };
    for (const std::string& text : CheckClaim(side_, feature_, given_.options, run))
      ADD_FAILURE_AT(given_.file, given_.line) << text;
  }

 private:
  Side side_;
  std::string feature_;
  Registration given_;
};

class CaseTest : public testing::Test {
 public:
  CaseTest(conformance::Case test_case, Registration registration)
      : case_(std::move(test_case)), given_(std::move(registration)) {}

  void TestBody() override {
    const CaseResult result = ResultOf(case_, given_.Run(case_), given_.options);
    for (const std::string& warning : result.warnings) std::cout << "Warning: " << warning;
    for (const std::string& text : result.failures)
      ADD_FAILURE_AT(given_.file, given_.line) << text;
    if (!HasFailure() && !result.skip_reason.empty()) GTEST_SKIP() << result.skip_reason;
  }

 private:
  conformance::Case case_;
  Registration given_;
};

class UnreadableScenarios : public testing::Test {
 public:
  explicit UnreadableScenarios(std::string why) : why_(std::move(why)) {}

  void TestBody() override { ADD_FAILURE() << why_; }

 private:
  std::string why_;
};

int Register(Side side, const char* suite, const Registration& given) {
  int count = 0;
  std::vector<conformance::Case> cases = conformance::CasesFor(side);
  try {
    for (const auto& each : conformance::scenario::LoadScenarios(given.options.scenarios, side))
      cases.push_back(conformance::CaseOf(each));
  } catch (const std::runtime_error& error) {
    const std::string why = error.what();
    testing::RegisterTest(suite, "scenarios", nullptr, nullptr, given.file, given.line,
                          [why]() -> testing::Test* { return new UnreadableScenarios(why); });
    ++count;
  }
  for (const conformance::Case& each : cases) {
    if (each.needs_adapter && !given.options.adapter && !each.scenario) continue;
    std::string name(each.id);
    std::ranges::replace(name, '-', '_');  // A hyphen means "not" in --gtest_filter.
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, given.file, given.line,
                          [each, given]() -> testing::Test* { return new CaseTest(each, given); });
    ++count;
  }
  for (const std::string& feature : given.options.claims) {
    testing::RegisterTest(suite, ("claim_" + feature).c_str(), nullptr, nullptr, given.file,
                          given.line,
                          [=]() -> testing::Test* { return new ClaimTest(side, feature, given); });
    ++count;
  }
  return count;
}

}  // namespace

int RegisterTargetTests(const char* suite, const char* file, int line, const TargetFactory& factory,
                        const Options& options) {
  return Register(Side::kTarget, suite, {file, line, factory, options});
}

int RegisterHostTests(const char* suite, const char* file, int line, const HostFactory& factory,
                      const Options& options) {
  return Register(Side::kHost, suite, {file, line, factory, options});
}

}  // namespace pipecheck::gtest
