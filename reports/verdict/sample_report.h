// A small report for tests.
#pragma once

#include <string>

#include "reports/verdict/report.h"

namespace pipecheck::reports {

// Two cases that pass: "one" is meant for a.must, "two" for a.must and a.should. Nothing exercises
// b.rare.
inline Report SampleReport() {
  return {.suite_version = "1.2.3",
          .command = "pipecheck target -- ./app",
          .date = "2025-01-31T12:00:00Z",
          .seconds = 6.12,
          .subject = "./app",
          .rules = {{"a.must", Level::kMust, Side::kTarget, "It must.", "Seen."},
                    {"a.should", Level::kShould, Side::kTarget, "It should.", "Read."},
                    {"b.rare", Level::kMust, Side::kHost, "It is rare.", "Read."}},
          .cases = {{"one", "First.", {"a.must"}}, {"two", "Second.", {"a.must", "a.should"}}},
          .outcomes = {{.case_id = "one", .exercised = {"a.must"}},
                       {.case_id = "two",
                        .exercised = {"a.must", "a.should"},
                        .skipped = {{"b.rare", Cause::kNoTimeline}}}}};
}

inline Finding SampleFinding(const std::string& rule) {
  return {.rule = rule, .expected = "an echo", .actual = "None came."};
}

}  // namespace pipecheck::reports
