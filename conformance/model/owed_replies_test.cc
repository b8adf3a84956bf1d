#include "conformance/model/owed_replies.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// Owes an echo and then a directory. They come at these times, or never.
TEST(OwedReplies, ComeInOrderAndInTime) {
  constexpr Duration kNever = 1h;
  struct Row {
    Duration echo;
    Duration directory;
    double scale;
    Ids broken;
  };
  for (const Row& row : std::vector<Row>{
           {10ms, 20ms, 1, {}},
           {980ms, 1960ms, 1, {}},  // The second's time counts from the first.
           {1s, 1010ms, 1, IdsOf({&kAnswersPromptly})},
           {1s, 1010ms, 2, {}},
           {980ms, 990ms, 0.5, {}},  // A small scale leaves a window as it is,
           {3s, 3010ms, 0.5, IdsOf({&kSelectionIsEchoed})},  // and shortens a timeout.
           {4s, 4010ms, 1, IdsOf({&kAnswersPromptly})},
           {kNever, kNever, 1, IdsOf({&kSelectionIsEchoed})},
           {10ms, kNever, 1, IdsOf({&kDirectoryOnRequest})},
           {20ms, 10ms, 1, IdsOf({&kRepliesInOrder})},
       }) {
    Bench bench{.patience = {row.scale}};
    OwedReplies replies(bench.findings, bench.patience);
    replies.Add({PacketType::kPeriodicSelection, &kSelectionIsEchoed, Place{}, bench.now});
    replies.Add({PacketType::kCounterDirectory, &kDirectoryOnRequest, Place{}, bench.now});
    std::optional<Overdue> overdue;
    for (Duration time = 10ms; time < 20s && !overdue; time += 10ms) {
      bench.now.real += 10ms;
      if (time == row.echo) replies.Take(PacketType::kPeriodicSelection, {}, bench.now);
      if (time == row.directory) replies.Take(PacketType::kCounterDirectory, {}, bench.now);
      overdue = replies.Check(bench.now);
    }
    bench.Note(overdue);
    EXPECT_EQ(bench.Broken(), row.broken)
        << row.echo / 1ms << " ms, " << row.directory / 1ms << " ms, scale " << row.scale;
  }
}

TEST(OwedReplies, ADroppedEchoPutsNothingOutOfOrder) {
  using enum PacketType;
  Bench bench;
  OwedReplies replies(bench.findings, bench.patience);
  replies.Add({kPeriodicSelection, &kSelectionIsEchoed, Place{}, bench.now});
  replies.Add({kCounterDirectory, &kDirectoryOnRequest, Place{}, bench.now});
  replies.Add({kPeriodicSelection, &kSelectionIsEchoed, Place{}, bench.now});
  replies.Take(kCounterDirectory, {}, bench.now);
  replies.Take(kPeriodicSelection, {}, bench.now);
  bench.now.real += 1min;
  EXPECT_EQ(replies.Check(bench.now).value().breach.symptom, Symptom::kSilence);
  EXPECT_EQ(bench.Broken(), Ids{});
}

TEST(OwedReplies, AreNotLateForTheTimeThatPipecheckWasAway) {
  Bench bench;
  OwedReplies replies(bench.findings, bench.patience);
  replies.Add({PacketType::kPeriodicSelection, &kSelectionIsEchoed, Place{}, bench.now});
  bench.now.real += 1min;
  bench.now.away += 1min;
  bench.Note(replies.Check(bench.now));
  EXPECT_TRUE(replies.Take(PacketType::kPeriodicSelection, {}, bench.now));
  EXPECT_EQ(bench.Broken(), Ids{});
}

}  // namespace
}  // namespace pipecheck::conformance
