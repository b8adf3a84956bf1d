// Time in which pipecheck stands still, or is busy with a packet, is not the program's.

#include <cstddef>

#include <gmock/gmock.h>

#include "conformance/mutants/simulation.h"
#include "conformance/player/player.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance::mutants {
namespace {

// Stands still just before its reading of that number, while the test peer goes on.
class HeldUpClock final : public Clock {
 public:
  HeldUpClock(Clock& clock, std::size_t reading, Duration length)
      : clock_(clock), reading_(reading), length_(length) {}

  TimePoint Now() const override {
    if (readings_++ == reading_) clock_.SleepFor(length_);
    return clock_.Now();
  }
  void SleepUntil(TimePoint deadline) override { clock_.SleepUntil(deadline); }
  bool was_held_up() const { return readings_ > reading_; }

 private:
  Clock& clock_;
  std::size_t reading_;
  Duration length_;
  mutable std::size_t readings_ = 0;
};

// One play, so that no second one can clear a false finding.
TEST(ACorrectTarget, PassesWheneverPipecheckIsHeldUp) {
  const TestPeer correct{"", {}, +[](TestTarget&) {}};
  const Script script = WalkBuilder::ScriptOf([](WalkBuilder& walk) {
    walk.Acknowledge();
    walk.Send(DirectoryRequest{}, Wait::kRead);
    walk.Send(walk.Selection(walk.Uids(1), 10ms), Wait::kRead);
    walk.Send(DirectoryRequest{});
  });
  for (std::size_t reading = 0;; ++reading) {
    Simulation simulation(correct, /*adapter=*/false);
    HeldUpClock clock(simulation, reading, 2s);
    CaseRun run(Side::kTarget, simulation, clock, {});
    PlayAgainstTarget(run, script, {});
    const reports::Outcome outcome = run.TakeOutcome();
    EXPECT_THAT(outcome.exercised, testing::Contains("directory.on-request")) << reading;
    for (const reports::Finding& finding : outcome.findings)
      ADD_FAILURE() << finding.rule << " at reading " << reading << ": " << finding.actual;
    if (!clock.was_held_up()) break;
  }
}

}  // namespace
}  // namespace pipecheck::conformance::mutants
