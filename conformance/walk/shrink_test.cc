#include "conformance/walk/shrink.h"

#include <algorithm>
#include <chrono>

#include <gtest/gtest.h>

#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

TEST(Shrink, KeepsOnlyWhatTheFailureNeeds) {
  const Step greeting{.action = SendStep{Encoder().Encode(Acknowledgement{})}, .handshake = true};
  const Step request{SendStep{Encoder().Encode(DirectoryRequest{}), {2, 4}, 25ms, true}};
  const Step stop{SendStep{Encoder().Encode(DeactivateTimeline{}), {1}, 5ms, true}};
  const Step selection{
      SendStep{Encoder().Encode(PeriodicSelection{1ms, std::vector<Uid>(500)}), {3, 9, 700}}};
  // It takes a stop, and later a selection that is cut after its ninth byte.
  const auto fails = [&](const Walk& walk) {
    const auto at = std::ranges::find(walk.steps, stop.bytes(), &Step::bytes);
    return std::any_of(at, walk.steps.end(),
                       [](const Step& step) { return std::ranges::count(step.cuts(), 9) > 0; });
  };
  const Walk shrunk =
      Shrink({.steps = {request, greeting, request, stop, request, request, selection, request}},
             [&](const std::vector<Walk>& candidates) -> std::optional<std::size_t> {
               const auto found = std::ranges::find_if(candidates, fails);
               if (found == candidates.end()) return std::nullopt;
               return found - candidates.begin();
             });
  ASSERT_EQ(shrunk.steps.size(), 3);
  EXPECT_EQ(shrunk.steps[0], greeting);
  EXPECT_EQ(shrunk.steps[1], Step{SendStep{stop.bytes()}});
  EXPECT_EQ(shrunk.steps[2].bytes(), Encoder().Encode(PeriodicSelection{1ms, {0, 0}}));
  EXPECT_EQ(shrunk.steps[2].cuts(), std::vector<std::size_t>{9});
}

}  // namespace
}  // namespace pipecheck::conformance
