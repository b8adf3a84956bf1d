#include "reports/json.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <stdexcept>

#include "reference/trace/json_fields.h"
#include "reports/older_reports.h"
#include "reports/wording.h"

namespace pipecheck::trace {

template <typename Value>
using ByRule = std::map<std::string, Value>;

template <typename Value>
JsonOut CustomToJson(Tag<ByRule<Value>> /*tag*/, const ByRule<Value>& values) {
  JsonOut json = JsonOut::object();
  for (const auto& [rule, value] : values) json[EscapeBytes(rule)] = ToJson(value);
  return json;
}

template <typename Value>
void CustomFromJson(const JsonPlace& place, ByRule<Value>& values) {
  if (!place.json.is_object()) place.Refuse("an object");
  for (auto field = place.json.begin(); field != place.json.end(); ++field) {
    FromJson(place.Member(field.key(), *field), values[UnescapeBytes(field.key())]);
  }
}

template <typename Io>
void Fields(Io& io, Chunk& chunk) {
  io.Required("sender", chunk.sender);
  io.Required("time_ns", chunk.time);
  io.Optional("connection", chunk.connection);
  io.Required("hex", chunk.bytes);
}

}  // namespace pipecheck::trace

namespace pipecheck::reports {

using trace::FieldWriter;
using trace::JsonOut;
using trace::Tag;

inline auto Names(Tag<Level> /*tag*/) { return std::array{"MUST", "SHOULD"}; }
inline auto Names(Tag<Status> /*tag*/) {
  return std::array{"pass", "fail", "warn", "known", "skip"};
}
inline auto Names(Tag<ProgramFile::Role> /*tag*/) {
  return std::array{"executable", "script", "library"};
}
inline auto Names(Tag<Symptom> /*tag*/) { return kSymptomNames; }
inline auto Names(Tag<Conclusion> /*tag*/) { return std::array{"pass", "fail", "none"}; }

// A code of a later release is read as none, so that its words are used.
template <typename Io>
void Fields(Io& io, Reason& reason) {
  std::string code = InfoOf(reason.cause).code;
  io.Required("code", code);
  io.Optional("detail", reason.detail);
  if constexpr (Io::kReads) {
    const auto found = std::ranges::find(AllCauses(), code, &CauseInfo::code);
    reason.cause = found != AllCauses().end() ? found->cause : Cause::kNone;
  }
}

template <typename Io>
void Fields(Io& io, Depth& depth) {
  io.Required("played", depth.played);
  io.Required("steps", depth.steps);
}

template <typename Io>
void Fields(Io& io, Episode& episode) {
  io.Required("planned", episode.planned);
  io.Optional("played", episode.played);
}

template <typename Io>
void Fields(Io& io, RuleInfo& rule) {
  io.Required("id", rule.id);
  io.Required("level", rule.level);
  io.Required("side", rule.side);
  io.Required("text", rule.text);
  io.Required("evidence", rule.evidence);
  io.Optional("usual_cause", rule.usual_cause);
}

template <typename Io>
void Fields(Io& io, Place& place) {
  io.Required("sender", place.sender);
  io.Required("connection", place.connection);
  io.Required("packet", place.packet);
  io.Required("offset", place.offset);
  io.Required("length", place.length);
  io.Optional("hang_up", place.hang_up);
}

template <typename Io>
void Fields(Io& io, Finding& finding) {
  io.Required("rule", finding.rule);
  io.Optional("context", finding.context);
  io.Required("expected", finding.expected);
  io.Required("actual", finding.actual);
  io.Optional("hint", finding.hint);
  io.Optional("place", finding.place);
  io.Required("count", finding.count);
  bool crash = IsFatal(finding.symptom);
  io.Optional("crash", crash);
  if constexpr (Io::kReads) {
    if (!io.Has("symptom")) finding.symptom = SymptomInWords(finding, crash);
  }
  io.Defaulted("symptom", finding.symptom);
  io.Optional("sanitizer", finding.sanitizer);
  io.Optional("by_itself", finding.by_itself);
}

template <typename Io>
void Fields(Io& io, ProgramFile& file) {
  io.Required("role", file.role);
  io.Optional("path", file.path);
  io.Optional("sha256", file.sha256);
  io.Optional("build_id", file.build_id);
  io.Optional("unknown", file.unknown);
  io.Optional("preloaded", file.preloaded);
  io.Optional("stamp", file.stamp);
}

template <typename Io>
void Fields(Io& io, Program& program) {
  io.Required("files", program.files);
  io.Optional("unknown", program.unknown);
}

template <typename Io>
void Fields(Io& io, GivenOption& option) {
  io.Required("name", option.name);
  io.Optional("value", option.value);
}

template <typename Io>
void Fields(Io& io, Measurement& measurement) {
  io.Required("name", measurement.name);
  io.Required("value", measurement.value);
  io.Required("unit", measurement.unit);
}

template <typename Io>
void Fields(Io& io, Implementation& who) {
  io.Required("info", who.info);
  io.Required("hardware_version", who.hardware_version);
  io.Required("software_version", who.software_version);
  io.Required("process_name", who.process_name);
}

// Each reason is there twice: in words, and as a code.
template <typename Io>
void ReasonFields(Io& io, Outcome& outcome) {
  trace::ByRule<std::string> skipped;
  for (const auto& [rule, reason] : outcome.skipped) skipped[rule] = WordsOf(reason);
  std::string unfinished = WordsOf(outcome.unfinished);
  io.Optional("skipped", skipped);
  io.Optional("skip_causes", outcome.skipped);
  io.Optional("unfinished", unfinished);
  io.Optional("unfinished_cause", outcome.unfinished);
  if constexpr (Io::kReads) {
    for (const auto& [rule, words] : skipped) {
      if (!outcome.skipped[rule]) outcome.skipped[rule] = ReasonInWords(words, Cause::kOther);
    }
    if (!outcome.unfinished)
      outcome.unfinished = ReasonInWords(unfinished, Cause::kOtherUnfinished);
  }
}

template <typename Io>
void Fields(Io& io, Outcome& outcome) {
  io.Required("case", outcome.case_id);
  io.Required("seconds", outcome.seconds);
  io.Optional("error", outcome.error);
  io.Optional("implementation", outcome.implementation);
  io.Required("exercised", outcome.exercised);
  ReasonFields(io, outcome);
  io.Optional("excused", outcome.excused);
  io.Optional("depth", outcome.depth);
  io.Optional("program_files", outcome.program_files);
  io.Required("findings", outcome.findings);
  io.Optional("signs", outcome.signs);
  io.Optional("episodes", outcome.episodes);
  io.Optional("measurements", outcome.measurements);
  io.Optional("notes", outcome.notes);
  io.Optional("stderr", outcome.stderr_tail);
  io.Optional("repeat", outcome.repeat);
  io.Optional("conversation", outcome.conversation);
  io.Optional("conversation_cut", outcome.conversation_cut);
  io.Optional("walk", outcome.walk);
}

template <typename Io>
void Fields(Io& io, Shard& shard) {
  io.Required("index", shard.index);
  io.Required("count", shard.count);
}

template <typename Io>
void Fields(Io& io, CaseInfo& info) {
  io.Required("id", info.id);
  io.Required("summary", info.summary);
  io.Required("rules", info.rules);
  io.Optional("sha256", info.sha256);
}

template <typename Io>
void Fields(Io& io, KnownFailure& known) {
  io.Required("rule", known.rule);
  io.Optional("case", known.case_id);
  io.Optional("intermittent", known.intermittent);
  io.Optional("symptoms", known.symptoms);
}

template <typename Io>
void Fields(Io& io, Policy& policy) {
  io.Required("strict", policy.strict);
  io.Required("require", policy.required);
  io.Required("known_failures", policy.known_failures);
  io.Optional("claims", policy.claims);
}

template <typename Io>
void Fields(Io& io, Report& report) {
  io.Required("suite_version", report.suite_version);
  io.Optional("specification_version", report.specification_version);
  io.Required("command", report.command);
  io.Defaulted("options", report.options);
  io.Required("date", report.date);
  io.Required("seconds", report.seconds);
  io.Required("subject", report.subject);
  io.Optional("program", report.program);
  io.Optional("shard", report.shard);
  io.Optional("filters", report.filters);
  io.Optional("excludes", report.excludes);
  io.Required("notes", report.notes);
  io.Required("policy", report.policy);
  io.Required("rules", report.rules);
  io.Required("cases", report.cases);
  io.Required("general_rules", report.general_rules);
  io.Required("outcomes", report.outcomes);
}

// The last four are derived, so they are written and never read.
inline void Fields(FieldWriter& io, Occurrence& occurrence) {
  io.Required("case", occurrence.outcome->case_id);
  io.json.update(trace::ToJson(*occurrence.finding));
  io.Required("known", occurrence.status == Status::kKnown);
  io.Optional("stderr", occurrence.outcome->stderr_tail);
  io.Optional("repeat", occurrence.outcome->repeat);
}

inline void Fields(FieldWriter& io, RuleVerdict& rule) {
  io.json = trace::ToJson(*rule.rule);
  if (const Feature* const feature = FeatureOf(rule.rule->id))
    io.Required("feature", std::string(feature->name));
  io.Required("specification", SpecificationLink(rule.rule->id));
  io.Required("status", rule.status);
  io.Optional("skip_reason", WordsOf(rule.skip));
  io.Optional("skip_cause", rule.skip);
  io.Required("findings", rule.occurrences);
}

inline void Fields(FieldWriter& io, FeatureVerdict& feature) {
  io.Required("name", std::string(feature.feature->name));
  io.Required("side", std::string(NameOf(feature.feature->peer)));
  io.Required("status", std::string(NameOf(feature.status)));
  io.Optional("reason", ReasonOf(feature));
  io.Optional("covers", std::string(ScopeOf(*feature.feature)));
  io.Optional("failures", feature.failures);
  io.Optional("known_failures", feature.known);
  io.Optional("claimed", feature.claimed);
}

inline void Fields(FieldWriter& io, ScenarioVerdict& scenario) {
  io.Required("case", scenario.info->id);
  io.Required("title", scenario.info->summary);
  io.Required("sha256", scenario.info->sha256);
  io.Required("status", scenario.status);
  io.Optional("broken", scenario.rules);
  io.Optional("reason", WordsOf(scenario.reason));
}

std::string OutcomeToJson(const Outcome& outcome) { return trace::ToJson(outcome).dump(); }

Outcome OutcomeFromJson(std::string_view json) {
  Outcome outcome;
  trace::FromJson({trace::ParseJson(json)}, outcome);
  return outcome;
}

namespace {

// The part of a report's file that follows from its outcomes, apart from "rules".
FieldWriter Conclusions(const Report& report, const Verdict& verdict) {
  FieldWriter io;
  io.Required("format_version", kFormatVersion);
  io.Required("verdict", verdict.conclusion());
  io.Required("exit_code", verdict.exit_code());
  io.Required("summary", Summary(report, verdict));
  const auto statuses = Names(Tag<Status>{});
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    io.json["counts"][statuses[i]] = verdict.Count(static_cast<Status>(i));
  }
  io.Required("features", verdict.features);
  if (!verdict.scenarios.empty()) io.Required("scenarios", verdict.scenarios);
  io.Optional("partial", WhyPartial(verdict.extent));
  std::vector<std::string> errors(verdict.obstacles.size());
  std::ranges::transform(verdict.obstacles, errors.begin(), Describe);
  io.Required("errors", errors);
  io.Required("now_passing", verdict.now_passing);
  return io;
}

}  // namespace

std::string RenderJson(const Report& report, const Verdict& verdict) {
  FieldWriter io = Conclusions(report, verdict);
  for (const Outcome& outcome : report.outcomes) {
    if (!io.json.contains("implementation")) io.Optional("implementation", outcome.implementation);
  }
  io.json.update(trace::ToJson(report));
  io.Required("rules", verdict.rules);
  return io.json.dump(1) + "\n";
}

Report ReportFromJson(std::string_view json) {
  const trace::JsonIn document = trace::ParseJson(json);
  const trace::JsonPlace root{document};
  trace::FieldReader io(root);
  if (!io.Has("format_version")) throw std::runtime_error("this is no pipecheck report");
  std::uint32_t version = 0;
  io.Required("format_version", version);
  if (version != kFormatVersion) io.Get("format_version").Refuse("1, which this release reads");
  Report report;
  Fields(io, report);
  std::set<std::string_view> ids;
  for (const RuleInfo& rule : report.rules) {
    if (!ids.insert(rule.id).second)
      throw std::runtime_error("rules: " + trace::ToJson(rule.id).dump() + " is listed twice");
  }
  return report;
}

std::vector<std::string> StatedOtherwise(std::string_view json, const Report& report,
                                         const Verdict& verdict) {
  const trace::JsonIn stated = trace::ParseJson(json);
  FieldWriter io = Conclusions(report, verdict);
  io.Required("rules", verdict.rules);
  const trace::JsonIn derived = trace::ParseJson(io.json.dump());
  std::vector<std::string> sentences;
  const auto compare = [&](const std::string& path, const std::string& what) {
    const trace::JsonIn::json_pointer at(path);
    const trace::JsonIn one = stated.contains(at) ? stated.at(at) : trace::JsonIn();
    const trace::JsonIn other = derived.contains(at) ? derived.at(at) : trace::JsonIn();
    if (one == other) return;
    sentences.push_back(one.is_structured() || other.is_structured()
                            ? "The report's " + what + " do not follow from its outcomes."
                            : "The report gives " + what + " as " + one.dump() +
                                  ", but its outcomes give " + other.dump() + ".");
  };
  compare("/verdict", "the verdict");
  compare("/exit_code", "the exit code");
  compare("/counts", "counts");
  compare("/errors", "errors");
  compare("/scenarios", "scenarios");
  for (std::size_t i = 0; i < verdict.rules.size(); ++i) {
    const std::string at = "/rules/" + std::to_string(i);
    compare(at + "/status", "the status of " + verdict.rules[i].rule->id);
    compare(at + "/findings", "findings of " + verdict.rules[i].rule->id);
  }
  for (std::size_t i = 0; i <= verdict.features.size(); ++i) {
    const std::string at = "/features/" + std::to_string(i);
    const std::string name(i < verdict.features.size() ? verdict.features[i].feature->name
                                                       : "a further feature");
    compare(at + "/name", "the name of " + name);
    compare(at + "/status", "the status of " + name);
  }
  return sentences;
}

}  // namespace pipecheck::reports
