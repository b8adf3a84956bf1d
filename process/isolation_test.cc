#include "process/isolation.h"

#include <gmock/gmock.h>

namespace pipecheck::process {
namespace {

TEST(LockEndpoint, ASecondRunWaitsForTheFirst) {
  const Endpoint endpoint = UniqueEndpoint();
  auto first = LockEndpoint(endpoint, [] { ADD_FAILURE() << "Nobody had it."; });
  EXPECT_NE(LockEndpoint(endpoint, [&] { first.reset(); }), nullptr);
  EXPECT_EQ(first, nullptr);
}

}  // namespace
}  // namespace pipecheck::process
