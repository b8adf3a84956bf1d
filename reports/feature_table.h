// The features into which the specification groups its rules. They go by rule id, so that a report
// of any release has them.
#pragma once

#include <fnmatch.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace pipecheck::reports {

enum class Peer : std::uint8_t { kTarget, kHost, kDecoder };

// Reasons for a skip that mean that the program lacks the feature. Saved reports hold these words,
// so a reason that is reworded must stay in its feature's `absent_if`.
inline constexpr const char* kNoCounters = "the target has no counters";
inline constexpr const char* kNoSelections =
    "the target offers no periodic counters (packet 0/4 is not in its version table)";
inline constexpr const char* kNoTimeline = "the target has no timeline";
inline constexpr const char* kNoJobs =
    "the target offers no per-job counters (packet 0/5 is not in its version table)";
inline constexpr const char* kSelectsNothing = "the host selects no counters";
inline constexpr const char* kKeepsTimelineOff = "the host keeps the timeline off";

inline constexpr const char* kNeedsAdapter = "it needs --adapter";
// How the reason begins when an adapter has refused a request.
inline constexpr const char* kRefused = "the adapter refused ";

struct Feature {
  Peer peer;
  std::string_view name;
  std::vector<const char*> rules;  // Globs.
  // It has been tested only if these were. The first tells whether the program has it at all.
  std::vector<std::string_view> key_rules;
  std::vector<std::string_view> absent_if{};
  bool all_binding = false;  // It has only SHOULD rules, so breaking one of those fails it.
};

inline const std::vector<Feature>& AllFeatures() {
  using enum Peer;
  static const std::vector<Feature> kFeatures{
      {kTarget,
       "core",
       {"framing.*", "handshake.*", "metadata.*", "text.*", "session.*", "directory.offsets",
        "directory.current-form", "directory.on-request", "selection.malformed-survived"},
       {"handshake.directory-follows", "session.stays-up", "session.hang-up-survived"}},
      {kTarget,
       "counters",
       {"directory.*", "selection.*", "capture.*"},
       {"capture.follows-selection", "selection.echoed", "capture.rate"},
       {kNoCounters, kNoSelections, "the target does not list 0/4"}},
      {kTarget,
       "timeline",
       {"timeline.*", "handshake.late-structure"},
       {"timeline.messages-as-declared", "timeline.well-known-labels", "timeline.event-owner"},
       {kNoTimeline}},
      {kTarget,
       "jobs",
       {"job.*", "values.per-job"},
       {"job.selection-echoed", "job.echo-matches"},
       {kNoJobs, "the target does not list 0/5"},
       true},
      {kTarget, "values", {"values.*"}, {"values.directory", "values.delta", "values.absolute"}},

      {kHost,
       "core",
       {"host.*"},
       {"host.acknowledges", "host.several-targets", "host.survives-malformed"}},
      {kHost,
       "counters",
       {"host.accepts-directories", "host.accepts-captures", "host.declared-uids",
        "host.unique-uids", "host.selects-again"},
       {"host.accepts-captures", "host.accepts-directories"},
       {kSelectsNothing}},
      {kHost,
       "timeline",
       {"host.accepts-timeline", "host.accepts-short-directory"},
       {"host.accepts-timeline"},
       {kKeepsTimelineOff}},
      {kHost,
       "values",
       {"host.decodes-*", "host.selects-when-told"},
       {"host.selects-when-told", "host.decodes-values"}},

      {kDecoder,
       "core",
       {"decoder.*"},
       {"decoder.accepts-valid", "decoder.metadata", "decoder.survives-invalid"}},
      {kDecoder,
       "counters",
       {"decoder.counter-directory", "decoder.echoes", "decoder.periodic-captures"},
       {"decoder.counter-directory", "decoder.periodic-captures"}},
      {kDecoder,
       "timeline",
       {"decoder.timeline-*", "decoder.thread-id-size", "decoder.follows-declarations",
        "decoder.short-directory"},
       {"decoder.timeline-directory", "decoder.timeline-messages"}},
      {kDecoder, "jobs", {"decoder.job-captures"}, {"decoder.job-captures"}},
  };
  return kFeatures;
}

// That of the longest glob that matches. Null for a rule about a recording rather than a program.
inline const Feature* FeatureOf(const std::string& rule) {
  if (rule == "framing.whole-recording") return nullptr;
  const Feature* found = nullptr;
  std::size_t longest = 0;
  for (const Feature& feature : AllFeatures()) {
    for (const char* glob : feature.rules) {
      if (std::strlen(glob) <= longest || fnmatch(glob, rule.c_str(), 0) != 0) continue;
      longest = std::strlen(glob);
      found = &feature;
    }
  }
  return found;
}

}  // namespace pipecheck::reports
