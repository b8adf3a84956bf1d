// The player of walks, with one half for each side. It holds what the monitor sees against the
// model all the time, and notes for each fault what may have provoked it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "conformance/blame/acts.h"
#include "conformance/player/case_run.h"
#include "conformance/player/scenario_hooks.h"
#include "conformance/walk/script.h"

namespace pipecheck::conformance {

// How a rule came to be broken.
struct Fault {
  Symptom symptom = Symptom::kBytes;    // That stands for any fault after which the walk went on.
  const Rule* by_itself = nullptr;      // The rule that the symptom breaks if nothing provoked it.
  std::size_t steps = 0;                // How many had been begun.
  std::vector<Provocation> suspects{};  // The likeliest first.
  std::optional<Provocation> cut{};     // A cut in the packet of the first.
  Scene scene{};                        // For a host.
};

// What a walk showed, besides the run's findings.
struct Playback {
  Walk walk{};                            // The steps that were begun.
  std::map<std::string, Fault> faults{};  // By the id of the rule that the finding names.
  Duration length{};
  Duration lost_after{};  // When the program died or hung up, if it did.
  // It went away, and may have had a reason of its own: its exit status could not be seen, or was
  // 0.
  bool end_unexplained = false;
  bool others_live = false;  // Only the process that had connected has exited.
  Duration slowest{};        // The longest that the program took to do what it owed.
  std::size_t steps_at_lull = 0;
  // From the first connection on.
  std::optional<std::pair<Duration, Duration>> lull{};
  bool events_stopped = false;  // In any session.
  std::vector<Duration> events{};
  bool has_timeline = true;                     // As far as is known.
  std::optional<CounterDirectory> directory{};  // The latest.
  std::size_t expectations_judged = 0;          // Of a scenario.

  // Calls `note` for each finding that has no fault yet.
  template <typename Note>
  void ForNewFindings(const std::vector<reports::Finding>& all, Note note) {
    for (const reports::Finding& finding : all) {
      if (!faults.contains(finding.rule)) note(finding);
    }
  }
};

struct PlayOptions {
  bool adapter = false;  // The walk can't do without one.
  bool is_long =
      false;  // A program may die in it by chance, so a death has to repeat to blame an act.
  Window last_wait = tolerance::kDeathByPacket;
  Duration soak{};
  bool keeps_conversation = false;  // All of it, not only what the findings need.
  Duration at_least{};              // The session lasts this long, even if the walk is shorter.
  ScenarioHooks::Maker scenario{};
};

// Starts the run's subject, plays the walk, checks that the program still answers, and stops it.
Playback PlayAgainstTarget(CaseRun& run, const Script& script, const PlayOptions& options);
Playback PlayAgainstHost(CaseRun& run, const Script& script, const PlayOptions& options);

}  // namespace pipecheck::conformance
