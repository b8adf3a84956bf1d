// When a program dies, hangs up, falls silent or sends nonsense, the rule that it has broken
// depends on what was done to it. acts.inc has a row for each such act. TargetBlame and HostBlame
// find the acts in a walk, and the Diagnoser takes one suspect after another out of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "conformance/monitor/findings.h"
#include "conformance/walk/walk.h"

namespace pipecheck::conformance {

enum class Act : std::uint8_t {
#define PIPECHECK_ACT(name, ...) name,
#include "conformance/blame/acts.inc"
#undef PIPECHECK_ACT
};

// Where in a walk a host failed.
struct Scene {
  std::uint32_t connection = 0;
  bool extra_target = false;  // It failed after the player had connected a target of its own.
};

// An act, as one walk did it.
struct Provocation {
  Act act{};
  std::string context{};  // What was done, as a sentence.

  // To a target.
  std::set<std::uint32_t> steps{};  // The numbers of all steps that have done it.
  std::map<Bytes, Bytes> plain{};   // For each selection that did it, one that does not.
  std::optional<Place> place{};     // The write or the hang-up that last did it.

  Scene scene{};  // To a host.
};

struct ActRow {
  // The rule that each symptom breaks after this act.
  struct Rules {
    const Rule* death = nullptr;
    const Rule* hang_up = nullptr;  // Null if the program may close the connection.
    const Rule* silence = nullptr;
    const Rule* bytes = nullptr;
  };

  enum class Harm : std::uint8_t {
    kAtOnce,    // It is forgotten once the program has answered again.
    kLater,     // Its harm may show at any time.
    kOrdinary,  // So may this one's, but a program that ends after it may simply have finished.
  };

  Rules rules;
  unsigned explains;  // The kinds of fault that it can cause. acts.cc names them.
  Harm harm;
  int rank;  // The lowest is suspected first.
  Walk (*removal)(const Provocation&, Walk);
};

const ActRow& RowOf(Act act);

// Whether the act can cause that symptom. `rule` is the one that the symptom breaks by itself.
bool CanExplain(Act act, Symptom symptom, const Rule& rule);

// The rule that is broken if it did.
const Rule& RuleAfter(Act act, Symptom symptom, const Rule* otherwise);

// The walk with that provocation left out. If this fails too, the provocation was innocent.
inline Walk Without(const Provocation& provocation, Walk walk) {
  return RowOf(provocation.act).removal(provocation, std::move(walk));
}

// The rules that a walk's own bytes and hang-ups test.
std::set<const Rule*> ProvokedBy(const Walk& walk);

}  // namespace pipecheck::conformance
