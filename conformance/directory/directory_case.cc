#include "conformance/directory/directory_case.h"

#include <utility>

#include "conformance/cases/case_lists.h"

namespace pipecheck::conformance {
namespace {

// A program may register counters after it has connected, and need not announce them.
void LookAgain(WalkBuilder& walk, const std::optional<CounterList>& expected) {
  walk.Acknowledge();
  const bool lacks_some =
      expected && CompareCounters(*expected, ListCounters(*walk.facts().directory));
  walk.Pause(lacks_some ? 7s : 2s);
}

}  // namespace

Case DirectoryCase(std::optional<CounterList> expected,
                   std::function<std::string(const CounterList&)> save) {
  Case test_case = PlainWalk(
      kDirectoryCaseId, "Read the counter directory, to compare it with a list or to save it.",
      {&rules::kDirectoryAfterAck}, [expected](WalkBuilder& walk) { LookAgain(walk, expected); },
      2s);
  test_case.on_demand = true;
  if (expected) test_case.rules.push_back(&rules::kDirectoryAsExpected);
  test_case.review = [expected = std::move(expected), save = std::move(save)](
                         const std::optional<CounterDirectory>& directory,
                         reports::Outcome& outcome) {
    if (!directory && save)
      outcome.error = "The counter list was not written: no counter directory could be read.";
    if (!directory) return;
    const CounterList counters = ListCounters(*directory);
    if (save) outcome.notes.push_back(save(counters));
    if (!expected) return;
    const std::string id(rules::kDirectoryAsExpected.id);
    outcome.exercised.insert(id);
    if (const std::optional<Breach> breach = CompareCounters(*expected, counters))
      outcome.findings.push_back({id, "", breach->expected, breach->actual, breach->hint});
  };
  return test_case;
}

}  // namespace pipecheck::conformance
