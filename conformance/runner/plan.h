// Which cases a run includes, and which rules it reports.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/case.h"
#include "conformance/rules/rule.h"
#include "reports/verdict/report.h"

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
  // Cases and rules to leave out after that. A case goes too if none of its rules is left.
  std::vector<std::string> excludes{};
};

// Reads "I/N". Throws std::invalid_argument.
reports::Shard ParseShard(std::string_view text);

class Plan {
 public:
  // Throws std::invalid_argument for a filter that matches nothing.
  Plan(Suite suite, Selection selection);

  // Longest first.
  const std::vector<const Case*>& cases() const { return cases_; }
  // Selected, but they need an adapter and there is none.
  const std::vector<const Case*>& unavailable() const { return unavailable_; }

  // Sets the report's selection, cases, rules and outcomes. Its rules are those that were asked
  // for, and any under which a crash is filed. A case that has no outcome is unfinished.
  void Fill(std::vector<reports::Outcome> outcomes, reports::Report& report) const;

 private:
  using Ids = std::set<std::string, std::less<>>;

  // Adds the cases and rules that match.
  void Match(const char* option, const std::string& glob, Ids& cases, Ids& rules) const;
  bool Selects(const Case& test_case) const;
  bool NeedsAdapter(const Case& test_case) const;
  bool OnlyAdapterCasesList(const Rule* rule) const;

  Suite suite_;
  Selection selection_;
  Ids whole_cases_;
  Ids wanted_rules_;
  Ids excluded_cases_;
  Ids excluded_rules_;
  bool any_case_may_meet_them_ = false;
  std::vector<const Case*> cases_;
  std::vector<const Case*> unavailable_;
};

}  // namespace pipecheck::conformance
