#include "reports/json.h"

#include <array>
#include <map>
#include <stdexcept>

#include "reference/trace/json_fields.h"
#include "reports/wording.h"

namespace pipecheck::trace {

using Reasons = std::map<std::string, std::string>;

inline JsonOut CustomToJson(Tag<Reasons> /*tag*/, const Reasons& reasons) {
  JsonOut json = JsonOut::object();
  for (const auto& [rule, reason] : reasons) json[EscapeBytes(rule)] = ToJson(reason);
  return json;
}

inline void CustomFromJson(const JsonPlace& place, Reasons& reasons) {
  if (!place.json.is_object()) place.Refuse("an object");
  for (auto field = place.json.begin(); field != place.json.end(); ++field) {
    FromJson(place.Member(field.key(), *field), reasons[UnescapeBytes(field.key())]);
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
inline auto Names(Tag<Conclusion> /*tag*/) { return std::array{"pass", "fail", "none"}; }

template <typename Io>
void Fields(Io& io, RuleInfo& rule) {
  io.Required("id", rule.id);
  io.Required("level", rule.level);
  io.Required("side", rule.side);
  io.Required("text", rule.text);
  io.Required("evidence", rule.evidence);
}

template <typename Io>
void Fields(Io& io, Place& place) {
  io.Required("sender", place.sender);
  io.Required("connection", place.connection);
  io.Required("packet", place.packet);
  io.Required("offset", place.offset);
  io.Required("length", place.length);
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

template <typename Io>
void Fields(Io& io, Outcome& outcome) {
  io.Required("case", outcome.case_id);
  io.Required("seconds", outcome.seconds);
  io.Optional("error", outcome.error);
  io.Optional("implementation", outcome.implementation);
  io.Required("exercised", outcome.exercised);
  io.Optional("skipped", outcome.skipped);
  io.Required("findings", outcome.findings);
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
}

template <typename Io>
void Fields(Io& io, KnownFailure& known) {
  io.Required("rule", known.rule);
  io.Optional("case", known.case_id);
  io.Optional("intermittent", known.intermittent);
}

template <typename Io>
void Fields(Io& io, Policy& policy) {
  io.Required("strict", policy.strict);
  io.Required("require", policy.required);
  io.Required("known_failures", policy.known_failures);
}

template <typename Io>
void Fields(Io& io, Report& report) {
  io.Required("suite_version", report.suite_version);
  io.Required("command", report.command);
  io.Required("date", report.date);
  io.Required("seconds", report.seconds);
  io.Required("subject", report.subject);
  io.Optional("shard", report.shard);
  io.Optional("filters", report.filters);
  io.Required("notes", report.notes);
  io.Required("policy", report.policy);
  io.Required("rules", report.rules);
  io.Required("cases", report.cases);
  io.Required("general_rules", report.general_rules);
  io.Required("outcomes", report.outcomes);
}

// The last two are derived, so they are written and never read.
inline void Fields(FieldWriter& io, Sighting& sighting) {
  io.Required("case", sighting.outcome->case_id);
  io.json.update(trace::ToJson(*sighting.finding));
  io.Required("known", sighting.known);
  io.Optional("stderr", sighting.outcome->stderr_tail);
  io.Optional("repeat", sighting.outcome->repeat);
}

inline void Fields(FieldWriter& io, RuleVerdict& rule) {
  io.json = trace::ToJson(*rule.rule);
  io.Required("status", rule.status);
  io.Optional("skip_reason", rule.skip_reason);
  io.Required("findings", rule.sightings);
}

std::string OutcomeToJson(const Outcome& outcome) { return trace::ToJson(outcome).dump(); }

Outcome OutcomeFromJson(std::string_view json) {
  Outcome outcome;
  trace::FromJson({trace::ParseJson(json)}, outcome);
  return outcome;
}

std::string RenderJson(const Report& report, const Verdict& verdict) {
  FieldWriter io;
  io.Required("format_version", kFormatVersion);
  io.Required("verdict", verdict.conclusion);
  io.Required("exit_code", verdict.exit_code());
  io.Required("summary", Summary(report, verdict));
  const auto statuses = Names(Tag<Status>{});
  for (std::size_t i = 0; i < statuses.size(); ++i) {
    io.json["counts"][statuses[i]] = verdict.Count(static_cast<Status>(i));
  }
  io.Required("errors", verdict.errors);
  io.Required("now_passing", verdict.now_passing);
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
  return report;
}

}  // namespace pipecheck::reports
