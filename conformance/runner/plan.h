// Which cases a run includes, and which rules it reports.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/case.h"
#include "conformance/rules/rule.h"
#include "reports/report.h"

namespace pipecheck::conformance {

// All that could be run and judged for one side.
struct Suite {
  std::span<const Case> cases{};
  std::vector<const Rule*> rules{};
};

struct Selection {
  // A glob that matches a case id selects that case, with every rule that it meets. One that
  // matches rule ids selects the cases that list them, for those rules only.
  std::vector<std::string> filters{};
  reports::Shard shard{};
  bool adapter = false;
};

// Reads "I/N". Throws std::invalid_argument.
reports::Shard ParseShard(std::string_view text);

class Plan {
 public:
  // Throws std::invalid_argument for a filter that matches nothing.
  Plan(Suite suite, const Selection& selection);

  // Longest first.
  const std::vector<const Case*>& cases() const { return cases_; }
  // Selected, but they need an adapter and there is none.
  const std::vector<const Case*>& unavailable() const { return unavailable_; }

  // Sets the report's cases, rules and outcomes, keeping only what was asked for.
  void Fill(std::vector<reports::Outcome> outcomes, reports::Report& report) const;

 private:
  void AddFilter(const std::string& glob);
  bool Selects(const Case& test_case) const;
  bool OnlyAdapterCasesList(const Rule* rule) const;

  Suite suite_;
  std::set<std::string, std::less<>> whole_cases_;
  std::set<std::string, std::less<>> wanted_rules_;
  bool any_case_may_meet_them_ = false;
  std::vector<const Case*> cases_;
  std::vector<const Case*> unavailable_;
};

}  // namespace pipecheck::conformance
