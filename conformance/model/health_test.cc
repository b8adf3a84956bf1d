#include "conformance/model/health.h"

#include <gmock/gmock.h>

#include "conformance/model/test_support.h"

namespace pipecheck::conformance {

namespace {

using Since = LookStep::Since;

TEST(Health, TellsALeakFromAPool) {
  struct Row {
    const char* name;
    std::int64_t process::Usage::*figure;
    std::vector<std::int64_t> looks;
    Ids broken;
  };
  for (const Row& row : std::vector<Row>{
           {"a leak",
            &process::Usage::descriptors,
            {5, 8, 11, 14},
            IdsOf({&rules::kFreesResources})},
           {"a pool", &process::Usage::threads, {2, 6, 8, 8}, {}},
           {"too few rounds", &process::Usage::threads, {2, 6, 10}, {}},
           {"stacks",
            &process::Usage::data,
            {0, 24 << 20, 48 << 20, 72 << 20},
            IdsOf({&rules::kSteadyMemory})},
           {"a ring that is being filled",
            &process::Usage::resident,
            {1 << 20, 2 << 20, 3 << 20, 4 << 20},
            {}},
       }) {
    Bench bench;
    Health health(bench.findings);
    for (const std::int64_t figure : row.looks) {
      process::Usage usage;
      usage.*row.figure = figure;
      health.Look(Since::kRound, usage, {});
    }
    health.Finish();
    EXPECT_EQ(bench.Broken(), row.broken) << row.name;
  }
}

TEST(Health, AThreadThatNapsSpinsOnlyIfItRunsMuchLongerThanAnyInACapture) {
  for (const auto& [in_a_capture, spins] : {std::pair(20ms, true), {400ms, false}}) {
    Bench bench;
    Health health(bench.findings);
    process::Usage usage{.activity = {{1, {}}}};
    health.Look(Since::kAnything, usage, bench.now.real);
    for (const Since since : {Since::kCapture, Since::kCapture, Since::kStall, Since::kStall}) {
      const Duration running = since == Since::kCapture ? in_a_capture : 900ms;
      const process::ThreadActivity was = usage.activity[1];
      usage.activity[1] = {was.running + running, was.ready + running, was.sleeps + 500};
      health.Look(since, usage, bench.now.real += 1s);
    }
    health.Finish();
    EXPECT_EQ(bench.Broken(), spins ? IdsOf({&rules::kRests}) : Ids{});
  }
}

TEST(Health, TellsSpinningFromWork) {
  // Whether a thread is busy in each of the pauses: capture, idle, capture, idle.
  for (const auto& [busy, spins] : std::vector<std::pair<std::string, bool>>{
           {"....", false}, {"xxxx", false}, {".x.x", true}, {".x..", false}, {".xxx", false}}) {
    Bench bench;
    Health health(bench.findings);
    process::Usage usage{.activity = {{1, {}}}};
    health.Look(Since::kAnything, usage, bench.now.real);
    for (std::size_t i = 0; i < busy.size(); ++i) {
      usage.activity[1].ready += busy[i] == 'x' ? 1000ms : 10ms;
      health.Look(i % 2 == 0 ? Since::kCapture : Since::kIdle, usage, bench.now.real += 1s);
    }
    health.Finish();
    EXPECT_EQ(bench.findings.Failed(rules::kRests), spins) << busy;
  }
}

}  // namespace

}  // namespace pipecheck::conformance
