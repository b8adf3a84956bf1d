#include "conformance/model/growth.h"

#include <gmock/gmock.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

// Each session leaves a descriptor and 1 MiB behind.
std::vector<const Rule*> RulesThatALeakBreaks(bool emulated) {
  Growth growth;
  process::Usage usage{.emulated = emulated};
  while (!growth.CanTell()) {
    usage.descriptors += tolerance::kSessionsPerSample;
    usage.resident += tolerance::kSessionsPerSample << 20;
    growth.Add(usage);
  }
  std::vector<const Rule*> broken;
  for (const Overdue& leak : growth.Leaks(usage)) broken.push_back(leak.rule);
  return broken;
}

TEST(Growth, AnEmulatorHidesOnlyTheMemory) {
  EXPECT_THAT(RulesThatALeakBreaks(false),
              testing::ElementsAre(&rules::kHostFreesSessions, &rules::kHostSteadyMemory));
  EXPECT_THAT(RulesThatALeakBreaks(true), testing::ElementsAre(&rules::kHostFreesSessions));
}

}  // namespace
}  // namespace pipecheck::conformance
