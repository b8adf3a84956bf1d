// What one case, or one pass over a recording, observed. Verdicts are derived from outcomes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipecheck/wire/bytes.h"
#include "reference/trace/chunk.h"
#include "reports/verdict/reason.h"
#include "reports/verdict/symptom.h"

namespace pipecheck::reports {

enum class Level : std::uint8_t { kMust, kShould };

// A rule as a report carries it.
struct RuleInfo {
  std::string id{};  // "section.what-holds"
  Level level = Level::kMust;
  Side side = Side::kTarget;  // Who has to keep it.
  std::string text{};
  std::string evidence{};
  std::string usual_cause{};  // May be empty.

  bool operator==(const RuleInfo&) const = default;
};

// The bytes that a finding is about.
struct Place {
  Side sender = Side::kTarget;
  std::uint32_t connection = 0;
  std::uint64_t packet = 0;  // Counts that sender's packets from 0.
  std::uint64_t offset = 0;  // From the start of that sender's stream.
  std::uint64_t length = 0;
  bool hang_up = false;  // The sender closed the connection there.

  bool operator==(const Place&) const = default;
};

// Every string here may hold any bytes that a peer sent.
struct Finding {
  std::string rule{};
  std::string context{};   // What had been done, as a sentence. May be empty.
  std::string expected{};  // A phrase that follows "Expected ".
  std::string actual{};    // A sentence.
  std::string hint{};      // The likely cause, as a sentence. May be empty.
  std::optional<Place> place{};
  std::uint64_t count = 1;  // Repeats are counted, not listed.
  Symptom symptom = Symptom::kBytes;
  std::string sanitizer{};  // The first lines of a sanitizer's report.
  std::string
      by_itself{};  // The rule that it would break in a first session, if it is in a later one.

  bool operator==(const Finding&) const = default;
};

// A figure that is reported and not judged, such as drift or latency.
struct Measurement {
  std::string name{};
  double value = 0;
  std::string unit{};

  bool operator==(const Measurement&) const = default;
};

// From the target's metadata. A host does not say who it is.
struct Implementation {
  std::string info{};
  std::string hardware_version{};
  std::string software_version{};
  std::string process_name{};

  bool operator==(const Implementation&) const = default;
};

// A file of the program that was tested.
struct ProgramFile {
  enum class Role : std::uint8_t { kExecutable, kScript, kLibrary };

  Role role = Role::kExecutable;
  std::string path{};
  std::string sha256{};
  std::string build_id{};
  std::string unknown{};   // Why there is no hash.
  bool preloaded = false;  // A library that LD_PRELOAD put into the program.
  std::string stamp{};     // Until it is hashed: its inode, size and time.

  bool operator==(const ProgramFile&) const = default;
};

// How far the walk of a slow program got. It may also have waited for less after each step.
struct Depth {
  std::uint32_t played = 0;
  std::uint32_t steps = 0;

  bool operator==(const Depth&) const = default;
};

// However slow the program is, no walk is cut short between two of its first steps.
inline constexpr std::uint32_t kLeastDepth = 10;

// One row of a table of dimensions, with values such as "timeline=off".
struct Episode {
  std::vector<std::string> planned{};
  std::vector<std::string> played{};  // Without those that the program gave no occasion for.

  bool operator==(const Episode&) const = default;
};

struct Outcome {
  std::string case_id{};
  std::set<std::string> exercised{};  // Rules that were put to the test, passed or not.
  std::vector<Finding> findings{};
  std::vector<Finding> signs{};  // Too rare to count in this case alone.
  std::vector<Episode> episodes{};
  std::map<std::string, Reason> skipped{};  // Rule id, and why it was not exercised.
  std::set<std::string> excused{};  // Rules that were not judged in all of the conversation.
  Reason unfinished{};  // Why the case did not get to its end, if no broken rule explains that.
  std::optional<Depth> depth{};              // Nothing if it was played in full.
  std::vector<ProgramFile> program_files{};  // Until they go into the report's program.
  std::vector<Measurement> measurements{};
  std::vector<std::string> notes{};  // Such as "The timeline has the form of Arm NN 20.05."
  std::optional<Implementation> implementation{};

  // Kept only when there are findings. Past 256 KiB, later bytes of a sender are left out.
  trace::Conversation conversation{};
  bool conversation_cut = false;
  std::vector<std::string> walk{};  // What was played, as lines of JSON. Also kept only then.

  std::string error{};        // Why there can be no verdict at all, such as "never connected".
  std::string stderr_tail{};  // Filled in by the runner, like the two below.
  std::string repeat{};       // A shell command that runs this case again.
  double seconds = 0;

  bool operator==(const Outcome&) const = default;
};

}  // namespace pipecheck::reports
