// Has the monitor judge one side of a connection, which is ours and so must keep every rule.
#pragma once

#include <utility>

#include "conformance/monitor/monitor.h"
#include "fuzz/targets/targets.h"

namespace pipecheck::fuzz {

struct SelfCheck {
  explicit SelfCheck(Side ours, conformance::MonitorOptions options = {})
      : findings(ours), monitor(findings, std::move(options)) {}

  void Finish() {
    monitor.Finish();
    if (findings.outcome().findings.empty()) return;
    const reports::Finding& first = findings.outcome().findings.front();
    throw Violation("the reference breaks " + first.rule + ": Expected " + first.expected + ". " +
                    first.actual);
  }

  conformance::Findings findings;
  conformance::Monitor monitor;
};

}  // namespace pipecheck::fuzz
