#include <gmock/gmock.h>

#include "conformance/monitor/findings.h"

namespace pipecheck::conformance {
namespace {

// The rule of a later session's finding, if another case has that fault on this connection.
std::string RuleBeside(std::uint32_t connection) {
  std::vector<reports::Outcome> outcomes(2);
  outcomes[0].findings.push_back({.rule = "session.starts-afresh", .by_itself = "values.delta"});
  outcomes[1].findings.push_back(
      {.rule = "values.delta", .place = Place{.connection = connection}});
  PoolSessions(outcomes);
  return outcomes[0].findings[0].rule;
}

TEST(Pooling, ALaterSessionIsNotBlamedForWhatAFirstShowsToo) {
  EXPECT_EQ(RuleBeside(0), "values.delta");
  EXPECT_EQ(RuleBeside(1), "session.starts-afresh");
}

}  // namespace
}  // namespace pipecheck::conformance
