#include "conformance/model/growth.h"

#include <gmock/gmock.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

// Each session leaves a descriptor and 1 MiB behind.
std::vector<const Rule*> RulesThatALeakBreaks(bool under_tool) {
  Growth growth;
  process::Usage usage{.under_tool = under_tool};
  while (!growth.CanTell()) {
    usage.descriptors += tolerance::kSessionsPerSample;
    usage.resident += tolerance::kSessionsPerSample << 20;
    growth.Add(usage);
  }
  std::vector<const Rule*> broken;
  for (const Overdue& leak : growth.Leaks(usage)) broken.push_back(leak.rule);
  return broken;
}

TEST(Growth, AToolHidesOnlyTheMemory) {
  EXPECT_THAT(RulesThatALeakBreaks(false),
              testing::ElementsAre(&rules::kHostFreesSessions, &rules::kHostSteadyMemory));
  EXPECT_THAT(RulesThatALeakBreaks(true), testing::ElementsAre(&rules::kHostFreesSessions));
}

// Passes of 2,100 sessions are played for as long as it asks for them.
bool IsALeak(std::int64_t bytes_per_session, std::int64_t plateau = INT64_MAX) {
  Growth growth;
  process::Usage usage;
  for (Count pass = 0; pass < tolerance::kLeakPasses; ++pass) {
    for (int sample = 0; sample < 21; ++sample) {
      usage.resident =
          std::min(usage.resident + tolerance::kSessionsPerSample * bytes_per_session, plateau);
      growth.Add(usage);
    }
    if (!growth.NeedsMoreSessions(usage)) break;
  }
  return !growth.Leaks(usage).empty();
}

TEST(Growth, ALeakInEverySixthSessionShowsInMorePasses) {
  EXPECT_TRUE(IsALeak(tolerance::kLeakedMemory / 6));
  EXPECT_FALSE(IsALeak(tolerance::kLeakedMemory / 6, /*plateau=*/400 << 20));
  EXPECT_FALSE(IsALeak(tolerance::kLeakedMemory / 16));
}

}  // namespace
}  // namespace pipecheck::conformance
