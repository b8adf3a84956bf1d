// One list for each file of cases.
#pragma once

#include <vector>

#include "conformance/cases/case.h"
#include "conformance/cases/walk_builder.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

inline constexpr Duration kShortCase = std::chrono::milliseconds(500);

Case PlainWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
               std::function<void(WalkBuilder&)> write, Duration length = kShortCase);
Case HarmfulWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                 std::function<void(WalkBuilder&)> write, Duration length = kShortCase);

// Sends a command that must change nothing, often enough to tell whether it does.
void RepeatInVain(WalkBuilder& walk, const Packet& command);

std::vector<Case> HandshakeWalks();
std::vector<Case> SelectionWalks();
std::vector<Case> PeriodWalks();
std::vector<Case> TimelineWalks();
std::vector<Case> FramingWalks();
std::vector<Case> LongWalks();
std::vector<Case> PressureWalks();
std::vector<Case> ValueWalks();

inline Case PlainCase(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                      void (*run)(Trial&), Duration length = kShortCase) {
  return {
      .id = id, .summary = summary, .rules = std::move(rules), .usual_length = length, .run = run};
}

inline Case HarmfulCase(std::string_view id, std::string_view summary,
                        std::vector<const Rule*> rules, void (*run)(Trial&),
                        Duration length = kShortCase) {
  Case test_case = PlainCase(id, summary, std::move(rules), run, length);
  test_case.harmful = true;
  return test_case;
}

inline Case AdapterCase(std::string_view id, std::string_view summary,
                        std::vector<const Rule*> rules, void (*run)(Trial&),
                        Duration length = kShortCase) {
  Case test_case = PlainCase(id, summary, std::move(rules), run, length);
  test_case.needs_adapter = true;
  return test_case;
}

std::vector<Case> HostHandshakeCases();
std::vector<Case> HostTrafficCases();
std::vector<Case> HostSurvivalCases();
std::vector<Case> HostDecodingCases();

}  // namespace pipecheck::conformance
