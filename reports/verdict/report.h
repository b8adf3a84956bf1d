// Everything that a run observed and was asked for. It holds no verdict: Judge derives that, so
// the outcomes of several shards can be put together and judged again.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/verdict/outcome.h"

namespace pipecheck::reports {

struct Shard {
  std::uint32_t index = 1;  // From 1 to `count`.
  std::uint32_t count = 1;

  bool operator==(const Shard&) const = default;
};

struct CaseInfo {
  std::string id{};
  std::string summary{};
  std::set<std::string> rules{};  // Those that it is meant to exercise.
  std::string sha256{};           // Of a scenario's file.

  bool operator==(const CaseInfo&) const = default;
};

struct KnownFailure {
  std::string rule{};
  std::string case_id{};         // Empty for every case.
  bool intermittent = false;     // It is accepted whether it shows or not.
  std::set<Symptom> symptoms{};  // Empty for any.

  bool operator==(const KnownFailure&) const = default;
};

struct Policy {
  bool strict = false;                  // A broken SHOULD fails.
  std::vector<std::string> required{};  // Globs of the rules that may not be skipped.
  std::vector<KnownFailure> known_failures{};
  std::vector<std::string> claims{};  // The features that have to conform.

  bool operator==(const Policy&) const = default;
};

struct Program {
  std::vector<ProgramFile> files{};
  std::string unknown{};  // Why there are none. Early reports have neither.

  bool operator==(const Program&) const = default;
};

// An option that was given, and that bears on the verdict.
struct GivenOption {
  std::string name{};   // "--timeout-scale"
  std::string value{};  // Empty for a flag.

  bool operator==(const GivenOption&) const = default;
};

struct Report {
  std::string suite_version{};
  std::string specification_version{};  // Early reports lack it, and the options too.
  std::vector<GivenOption> options{};
  Program program{};
  std::string command{};  // pipecheck's own command line, quoted for the shell.
  std::string date{};     // When the run began, in UTC: 2025-01-31T12:00:00Z.
  double seconds = 0;
  std::string subject{};  // The program or file. It stands in where no metadata gives a name.
  std::optional<Shard> shard{};
  std::vector<std::string> filters{};
  std::vector<std::string> excludes{};
  std::vector<std::string> notes{};  // About the run, such as "Cases ran one at a time."
  Policy policy{};

  std::vector<RuleInfo> rules{};  // Those in scope. Findings of other rules are not judged.
  // All cases of the command, also those that a filter or shard left out.
  std::vector<CaseInfo> cases{};
  std::set<std::string> general_rules{};  // Those that any case can break, meant to or not.
  std::vector<Outcome> outcomes{};        // One for each case that ran.

  bool operator==(const Report&) const = default;
};

}  // namespace pipecheck::reports
