#include "reports/older_reports.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "reports/verdict/verdict.h"

namespace pipecheck::reports {

Reason ReasonInWords(const std::string& words, Cause otherwise) {
  // All others are kept as they are, since they bear on no feature and no status.
  constexpr auto kSentences = std::to_array<std::pair<std::string_view, Cause>>({
      {"the target has no counters", Cause::kNoCounters},
      {"the target offers no periodic counters", Cause::kNoSelections},
      {"the target does not list 0/4", Cause::kNoSelections},
      {"the target has no timeline", Cause::kNoTimeline},
      {"the target offers no per-job counters", Cause::kNoJobs},
      {"the target does not list 0/5", Cause::kNoJobs},
      {"the host selects no counters", Cause::kSelectsNothing},
      {"the host keeps the timeline off", Cause::kKeepsTimelineOff},
      {"it needs --adapter", Cause::kNeedsAdapter},
      {"its cases may kill the program", Cause::kHarmful},
      {"the program offered no further connection", Cause::kNoFurtherConnection},
      {"it did not connect again, and whether", Cause::kEndUnseen},
      {"the program went away, and whether", Cause::kEndUnexplained},
  });
  for (const auto& [start, cause] : kSentences) {
    if (words.starts_with(start)) return cause;
  }
  return words.empty() ? Reason{} : Reason{otherwise, words};
}

Symptom SymptomInWords(const Finding& finding, bool crash) {
  struct Sign {
    const char* rule;
    const char* actual;
    Symptom symptom;
  };
  // The first whose globs match counts.
  constexpr auto kSigns = std::to_array<Sign>({
      {"*.no-sanitizer-report", "*", Symptom::kSanitizer},
      {"*", "The program exited with status 0.", Symptom::kExit},
      {"*", "The program died of *", Symptom::kCrash},
      {"*", "The program exited with *", Symptom::kCrash},
      {"*", "It closed the connection.", Symptom::kHangUp},
      {"*", "That did not happen within *", Symptom::kSilence},
      {"*", "None came, though *", Symptom::kSilence},
      {"*", "It has had * since the echo*", Symptom::kSilence},
      {"*", "It did not.", Symptom::kSilence},
      {"*", "It was still running after *", Symptom::kSilence},
      {"*", "It grew by *", Symptom::kGrowth},
      {"*", "Over * sessions, *", Symptom::kGrowth},
      {"timeline.events-flow", "*", Symptom::kSilence},
      {"capture.rate", "*", Symptom::kTiming},
      {"selection.answers-promptly", "*", Symptom::kTiming},
      {"handshake.second-acknowledgement", "*", Symptom::kTiming},
      {"timeline.*activation*", "*", Symptom::kTiming},
      {"timeline.runs-end", "*", Symptom::kTiming},
  });
  const auto* const sign = std::ranges::find_if(kSigns, [&](const Sign& each) {
    return MatchesGlob(each.rule, finding.rule) && MatchesGlob(each.actual, finding.actual);
  });
  const Symptom symptom = sign != kSigns.end() ? sign->symptom : Symptom::kBytes;
  return crash && !IsFatal(symptom) ? Symptom::kCrash : symptom;
}

}  // namespace pipecheck::reports
