#include "pipecheck/gtest/conformance.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include <gtest/gtest.h>

#include "conformance/gtest/case_result.h"
#include "conformance/gtest/object_subject.h"

namespace pipecheck::gtest {
namespace {

struct Registration {
  const char* file;
  int line;
  Factory factory;
  Options options;
};

class CaseTest : public testing::Test {
 public:
  CaseTest(const conformance::Case& test_case, Registration registration)
      : case_(test_case), given_(std::move(registration)) {}

  void TestBody() override {
    const Options& options = given_.options;
    const auto startup = std::chrono::seconds(10) * options.timeout_scale;
    ObjectSubject subject(given_.factory, options.adapter,
                          std::chrono::duration_cast<Duration>(startup));
    const conformance::CaseOptions case_options{
        .timeout_scale = options.timeout_scale,
        .strict = options.strict,
        .known_failures = {options.known_failures.begin(), options.known_failures.end()}};
    const CaseResult result =
        ResultOf(case_, RunCase(case_, subject, SystemClock(), case_options).outcome, options);
    for (const std::string& warning : result.warnings) std::cout << "Warning: " << warning;
    for (const std::string& text : result.failures)
      ADD_FAILURE_AT(given_.file, given_.line) << text;
    if (!HasFailure() && !result.skip_reason.empty()) GTEST_SKIP() << result.skip_reason;
  }

 private:
  const conformance::Case& case_;
  Registration given_;
};

int Register(Side side, const char* suite, const Registration& given) {
  int count = 0;
  for (const conformance::Case& each : conformance::CasesFor(side)) {
    if (each.needs_adapter && !given.options.adapter) continue;
    std::string name(each.id);
    std::ranges::replace(name, '-', '_');  // A hyphen means "not" in --gtest_filter.
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, given.file, given.line,
                          [&each, given] { return new CaseTest(each, given); });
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
