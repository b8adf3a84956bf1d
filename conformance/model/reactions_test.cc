#include "conformance/model/reactions.h"

#include <functional>
#include <vector>

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// A command that must change nothing comes each second, and is followed by a counter directory.
TEST(Reactions, CountOnlyWhatKeepsFollowingTheCommand) {
  struct Row {
    int commands;
    Duration delay;
    bool also_by_itself;
    double scale;
    bool fails;
  };
  for (const Row& row : std::vector<Row>{
           {4, 10ms, false, 1, true},
           {3, 10ms, false, 1, false},
           {4, 10ms, true, 1, false},
           {4, 200ms, false, 1, false},
           {4, 200ms, false, 3, true},
       }) {
    Bench bench{.patience = {row.scale}};
    Reactions reactions(bench.findings, bench.patience);
    if (row.also_by_itself) reactions.OnRepeat(Reactions::kCounterDirectory, bench.now);
    for (int i = 0; i < row.commands; ++i) {
      bench.now.real += 1s;
      reactions.OnCommand(&kSecondAck, {});
      reactions.OnRead(bench.now);
      reactions.OnRepeat(Reactions::kCounterDirectory, {bench.now.real + row.delay});
    }
    reactions.Finish();
    EXPECT_EQ(bench.findings.Failed(kSecondAck), row.fails)
        << row.commands << " commands, " << row.delay / 1ms << " ms, scale " << row.scale;
  }
}

}  // namespace
}  // namespace pipecheck::conformance
