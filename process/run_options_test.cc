#include "process/run_options.h"

#include <gmock/gmock.h>

namespace pipecheck::process {
namespace {

TEST(RepeatArguments, HoldOnlyTheOptionsThatMatter) {
  EXPECT_THAT(RepeatArguments({.command = {"app", "-v"}, .jobs = 4}),
              testing::ElementsAre("--", "app", "-v"));
  EXPECT_THAT(
      RepeatArguments({Side::kHost, {"app"}, 0, Endpoint::Parse("@a"), 30, 2.5, false, true}),
      testing::ElementsAre("--adapter", "--no-isolation", "--endpoint", "@a", "--startup-timeout",
                           "30", "--timeout-scale", "2.5", "--", "app"));
}

}  // namespace
}  // namespace pipecheck::process
