#include "fuzz/blackbox/failure_shrinker.h"

#include <algorithm>
#include <utility>

#include "conformance/walk/shrink.h"

namespace pipecheck::blackbox {
namespace {

using reports::Finding;
using reports::Outcome;

class Search {
 public:
  Search(const FailureShrinker& shrinker, const Finding& finding)
      : shrinker_(shrinker), finding_(finding) {}

  FailureShrinker::Result Run(const Walk& session) {
    // A hurried search may end at a session that is only slow, so it can take a patient one.
    for (const Pace pace : {Pace::kHurried, Pace::kPatient}) {
      Walk shrunk = Shrink(
          session, [&](const std::vector<Walk>& candidates) { return First(candidates, pace); });
      if (shrunk == session) break;
      if (auto outcome = Repeat(shrunk)) return {std::move(shrunk), std::move(outcome), late_};
    }
    return {session, Repeat(session), late_};
  }

 private:
  bool Fails(const Outcome& outcome) const { return SameFailure(outcome, finding_) != nullptr; }

  std::optional<std::size_t> First(std::span<const Walk> candidates, Pace pace) {
    for (std::size_t from = 0; from < candidates.size(); from += shrinker_.jobs) {
      late_ = shrinker_.clock.Now() >= shrinker_.give_up;
      if (late_) break;
      const auto group =
          candidates.subspan(from, std::min(shrinker_.jobs, candidates.size() - from));
      const std::vector<Outcome> outcomes = shrinker_.play(group, pace);
      for (std::size_t i = 0; i < group.size(); ++i) {
        if (!Fails(outcomes[i])) continue;
        if (!IsInBytes(finding_) && Provokes(group[i], shrinker_.set_aside)) continue;
        // Twice, so that it does not shrink to something that fails only now and then.
        if (Fails(shrinker_.play(group.subspan(i, 1), pace).front())) return from + i;
      }
    }
    return std::nullopt;
  }

  std::optional<Outcome> Repeat(const Walk& session) const {
    constexpr int kTries = 3;
    for (int tries = 0; tries < kTries; ++tries) {
      Outcome outcome = shrinker_.play({&session, 1}, Pace::kPatient).front();
      if (Fails(outcome)) return outcome;
    }
    return std::nullopt;
  }

  const FailureShrinker& shrinker_;
  const Finding& finding_;
  bool late_ = false;
};

}  // namespace

FailureShrinker::Result FailureShrinker::Run(const Walk& session, const Finding& finding) const {
  return Search(*this, finding).Run(session);
}

bool IsInBytes(const Finding& finding) {
  return finding.place && finding.place->sender == conformance::FindRule(finding.rule)->side;
}

const Finding* SameFailure(const Outcome& outcome, const Finding& wanted) {
  const auto found = std::ranges::find_if(outcome.findings, [&](const Finding& finding) {
    // The blame for a session that was lost or fell silent moves as its provocations go.
    const bool is_blamed = IsLoss(wanted.symptom) || wanted.symptom == reports::Symptom::kSilence;
    return IsInBytes(wanted) || !is_blamed
               ? finding.rule == wanted.rule
               : !IsInBytes(finding) && finding.symptom == wanted.symptom;
  });
  return found == outcome.findings.end() ? nullptr : &*found;
}

}  // namespace pipecheck::blackbox
