// The features into which the specification groups its rules. They go by rule id, so that a report
// of any release has them.
#pragma once

#include <fnmatch.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "reports/verdict/reason.h"

namespace pipecheck::reports {

enum class Peer : std::uint8_t { kTarget, kHost, kDecoder };

inline std::string_view NameOf(Peer peer) {
  return std::array{"target", "host", "decoder"}.at(static_cast<std::size_t>(peer));
}

struct Feature {
  Peer peer;
  std::string_view name;
  std::vector<const char*> rules;  // Globs.
  // It was seen working only if these were tested. The first tells whether the program has it at
  // all.
  std::vector<std::string_view> key_rules;
  std::vector<Cause> absent_if{};  // Why that first one is skipped if it does not.
  bool all_binding = false;        // It has only SHOULD rules, so breaking one of those fails it.
};

inline const std::vector<Feature>& AllFeatures() {
  using enum Peer;
  using enum Cause;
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
       {kNoCounters, kNoSelections}},
      {kTarget,
       "timeline",
       {"timeline.*", "handshake.late-structure"},
       {"timeline.messages-as-declared", "timeline.well-known-labels", "timeline.event-owner"},
       {kNoTimeline}},
      {kTarget,
       "jobs",
       {"job.*", "values.per-job"},
       {"job.selection-echoed", "job.echo-matches", "values.per-job"},
       {kNoJobs},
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
