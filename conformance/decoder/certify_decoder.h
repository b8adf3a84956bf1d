// Feeds the golden traces to a decoder.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/golden/golden.h"
#include "conformance/runner/plan.h"
#include "reports/verdict/report.h"

namespace pipecheck::conformance {

struct DecoderOptions {
  std::vector<std::string> command{};
  Selection selection{};
  unsigned jobs = 0;  // 0 is one for each core.
  double timeout_scale = 1;
  std::string log_dir{};
};

// Sets the report's rules, cases and outcomes. Throws for a filter that matches nothing.
// `on_start` is called once the options have proved right.
void CertifyDecoder(
    const std::vector<Golden>& traces, const DecoderOptions& options, reports::Report& report,
    const std::function<void()>& on_start = [] {});

}  // namespace pipecheck::conformance
