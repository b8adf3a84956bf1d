// Follows up one failure of a live program: shrinks its session, and checks that it comes again.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "fuzz/blackbox/generator.h"
#include "pipecheck/transport/clock.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::blackbox {

enum class Pace : std::uint8_t {
  kPatient,  // With all the checks of a replay.
  kBrisk,    // One run, which may miss a slow death and invents none.
  kHurried,  // An answer gets a fraction of its time. That is good for a search and for no verdict.
};

// Plays sessions side by side, and gives their outcomes in the same order.
using PlayAll = std::function<std::vector<reports::Outcome>(std::span<const Walk>, Pace)>;

struct FailureShrinker {
  struct Result {
    Walk session{};
    // Of a patient run of that session. Nothing if the failure did not come again.
    std::optional<reports::Outcome> outcome{};
    bool out_of_time = false;  // The session might shrink further.
  };

  PlayAll play;
  std::size_t jobs = 1;  // How many sessions `play` takes at once.
  Clock& clock;
  TimePoint give_up = TimePoint::max();
  RuleSet set_aside{};

  Result Run(const Walk& session, const reports::Finding& finding) const;
};

// Whether the fault is in what the program sent, and so is no death, hang-up or silence.
bool IsInBytes(const reports::Finding& finding);

// A death, a hang-up or a silence is filed under the latest provocation, which may be innocent. So
// until it is shrunk it is known by its symptom, not by its rule. Null if the outcome lacks it.
const reports::Finding* SameFailure(const reports::Outcome& outcome,
                                    const reports::Finding& wanted);

}  // namespace pipecheck::blackbox
