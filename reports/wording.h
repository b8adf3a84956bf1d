// The sentences that every format shares. All that is returned has been through Printable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

std::string_view NameOf(Level level);
std::string_view NameOf(Status status);
std::string_view NameOf(FeatureStatus status);

// "timeline", or "host timeline" in a report about both sides.
std::string TitleOf(const FeatureVerdict& feature, const Verdict& verdict);
// Why it is absent or untested. May be empty, and is not made printable.
std::string ReasonOf(const FeatureVerdict& feature);
// What follows the status: the broken rules, or the reason. May be empty.
std::string DetailsOf(const FeatureVerdict& feature);

// What the feature's status is limited to, as a phrase. May be empty.
std::string_view ScopeOf(const Feature& feature);

// "passes", "fails", "fails as known" or "untested".
std::string_view StatusOf(const ScenarioVerdict& scenario);
// Its title, and any rules of the protocol that it broke.
std::string DetailsOf(const ScenarioVerdict& scenario);

// Why there is no verdict, as sentences. Not made printable.
std::string Describe(const Obstacle& obstacle);
// Why a certification is not whole. Empty if it is.
std::string WhyPartial(const Extent& extent);
// What the reader must know beside the verdict: that a slow program got less, or that a library
// was preloaded.
std::vector<std::string> CaveatsOf(const Report& report, const Verdict& verdict);

// The section of the specification that a rule belongs to.
std::string SectionTitle(std::string_view rule_id);

// "1 rule", "2 rules".
std::string Counted(std::uint64_t count, std::string_view noun);

// The address of the part of the specification that explains the rule.
std::string SpecificationLink(const std::string& rule_id);

std::string Where(const Place& place);

// From the target's metadata, such as: ArmNN "Armnn 22.0". Failing that, the report's subject.
std::string SubjectName(const Report& report);

// The report's last line: who, the conclusion, the counts and the time.
std::string Summary(const Report& report, const Verdict& verdict);
std::string ConclusionOf(const Report& report, const Verdict& verdict);
std::string CountsOf(const Verdict& verdict);

// Each once, however many cases gave it.
std::vector<std::string> NotesOf(const Report& report);
std::vector<std::string> MeasurementsOf(const Report& report);

// The lines that explain a broken rule: what happened, where, why, and how to repeat it.
std::vector<std::string> Explain(const RuleVerdict& rule);

// "Expected ... . ..."
std::string Sentence(const Finding& finding);

// A line for each file, or the reason why there are none.
std::vector<std::string> DescribeProgram(const Program& program);
std::string DescribeOptions(const Report& report);

std::string ExplainNowPassing(const KnownFailure& known);

// The last lines of a case's stderr, then the command that repeats it.
std::vector<std::string> StderrAndRepeat(const Outcome& outcome);

}  // namespace pipecheck::reports
