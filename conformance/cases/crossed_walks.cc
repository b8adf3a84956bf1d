// The rows that cover the table of episodes, dealt out to cases. Each disturbance of a first
// session has a case of its own, so that a target which dies of one still meets the others.
#include <algorithm>

#include "conformance/cases/case_lists.h"
#include "conformance/generator/episode_generator.h"

namespace pipecheck::conformance {

namespace {

using namespace rules;

// Those whose session and disturbance are among these.
std::vector<Row> RowsWith(bool soak, std::string_view session,
                          const std::vector<std::string_view>& disturbances) {
  std::vector<Row> rows = Cover(EpisodeTable(), soak ? 3 : 2, 1);
  // Many targets connect only once, so the first sessions cover all the other dimensions alone.
  if (session == "first") {
    for (Row& row : rows) row.Set("session", 0);
  }
  std::erase_if(rows, [&](const Row& row) {
    return !row.Is("session", session) ||
           std::ranges::none_of(disturbances,
                                [&](std::string_view each) { return row.Is("disturbance", each); });
  });
  return rows;
}

Case Crossed(std::string_view id, std::string_view summary, std::string_view session,
             const std::vector<std::string_view>& disturbances, std::vector<const Rule*> tested) {
  const auto rows = [=](bool soak) { return RowsWith(soak, session, disturbances); };
  const bool harmful = !tested.empty() && tested.front() != &kJoinedCommands;
  tested.insert(tested.end(), {&kEchoMatches, &kCapturesFollow, &kOnlySelected, &kValuesDelta,
                               &kValuesAbsolute, &kValuesJob, &kEventsAccounted});
  Case test_case = PlainWalk(
      id, summary, std::move(tested),
      [rows](WalkBuilder& walk) { PlayEpisodes(walk, rows(walk.facts().soak > 0s)); },
      disturbances.front() == "stall" ? 8s : 5s);
  test_case.harmful = harmful;
  test_case.generated = true;
  test_case.rows = rows;
  return test_case;
}

}  // namespace

std::vector<Case> CrossedWalks() {
  const std::vector<const Rule*> again{&kStartsAfresh, &kHangUpSurvived, &kWorkGoesOn};
  return {
      Crossed("crossed", "Cross counters, selections, amounts and the timeline.", "first", {"none"},
              {}),
      Crossed("crossed-cut", "The same, with each command in two pieces.", "first", {"cut"},
              {&kSplitHeader, &kSplitBody}),
      Crossed("crossed-joined", "The same, with two commands in each write.", "first", {"joined"},
              {&kJoinedCommands}),
      Crossed("crossed-stall", "The same, while the host does not read.", "first", {"stall"},
              {&kRepliesKept, &kStallSurvived, &kWorkGoesOn}),
      Crossed("crossed-flood", "The same, with floods of commands.", "first", {"flood"},
              {&kRepliesKept}),
      Crossed("crossed-second-ack", "The same, with a second acknowledgement in each episode.",
              "first", {"second-ack"}, {&kSecondAck}),
      Crossed("crossed-later-1", "The same in a second session, with cut and joined commands.",
              "later", {"none", "cut", "joined", "second-ack"}, again),
      Crossed("crossed-later-2", "The same in a second session, with stalls and floods.", "later",
              {"stall", "flood"}, again),
      Crossed("crossed-broken-off-1", "The same, with a hang-up in each episode.", "broken-off",
              {"none", "joined"}, again),
      Crossed("crossed-broken-off-2", "The same, with hang-ups inside commands and floods.",
              "broken-off", {"cut", "flood"}, again),
      Crossed("crossed-broken-off-3", "The same, with hang-ups in stalls.", "broken-off",
              {"stall", "second-ack"}, again),
  };
}

}  // namespace pipecheck::conformance
