// One list for each file of cases.
#pragma once

#include <vector>

#include "conformance/cases/case.h"

namespace pipecheck::conformance {

inline constexpr Duration kShortCase = std::chrono::milliseconds(500);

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

std::vector<Case> HandshakeCases();
std::vector<Case> SelectionCases();
std::vector<Case> PeriodCases();
std::vector<Case> TimelineCases();
std::vector<Case> FramingCases();
std::vector<Case> SessionCases();
std::vector<Case> CounterValueCases();
std::vector<Case> TimelineValueCases();

std::vector<Case> HostHandshakeCases();
std::vector<Case> HostTrafficCases();
std::vector<Case> HostSurvivalCases();
std::vector<Case> HostDecodingCases();

}  // namespace pipecheck::conformance
