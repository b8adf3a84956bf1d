// Collects what was exercised and what was broken, for one case or one recording.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "conformance/rules/rule.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

using reports::Cause;
using reports::Place;
using reports::Reason;
using reports::Symptom;
using RuleList = std::initializer_list<const Rule*>;

struct Breach {
  std::string expected{};  // A phrase that follows "Expected ".
  std::string actual{};    // A sentence.
  std::optional<Place> place{};
  std::string hint{};
  Symptom symptom = Symptom::kBytes;
  std::string context{};  // What was done, if that is not the latest thing.
};

class Findings {
 public:
  // Only the rules of `judged` are kept, or all if there is none.
  explicit Findings(std::optional<Side> judged = std::nullopt) : judged_(judged) {}

  void Exercise(const Rule& rule);
  void Exercise(RuleList rules);
  // Repeats with the same hint and symptom are counted.
  void Fail(const Rule& rule, Breach breach);
  void Fail(const Rule& rule, Symptom symptom, Breach breach) {
    breach.symptom = symptom;
    Fail(rule, std::move(breach));
  }
  // Something that counts only if it is seen often enough, in all cases together. It replaces an
  // earlier sign of the rule.
  void Sign(const Rule& rule, Breach breach, std::uint64_t count);
  // The sender's packets can't be told apart any more. What was found in its bytes from `from` on
  // was read from garbage, and is forgotten.
  void LoseFraming(const Rule& rule, Breach breach, const Place& from);
  // Has no effect on a rule that is exercised.
  void Skip(const Rule& rule, const Reason& reason);
  // Figures are kept only if `measures` is set. A later one replaces one of the same name.
  void Measure(const char* name, double value, const char* unit);
  bool measures = false;
  void Note(const std::string& note);

  // From now on `rules` are not judged.
  void Excuse(RuleList rules);

  // What is being done to the peer. It goes into each finding.
  void set_context(std::string context) { context_ = std::move(context); }

  bool Failed(const Rule& rule) const;
  // The rules that the side which is not judged has broken.
  const std::set<const Rule*>& own_breaches() const { return own_breaches_; }
  reports::Outcome& outcome() { return outcome_; }

 private:
  bool Judges(const Rule& rule) const { return judged_.value_or(rule.side) == rule.side; }

  std::optional<Side> judged_;
  std::string context_;
  std::set<const Rule*> excused_;
  std::vector<const Rule*> exercised_;  // To spare a repeat its allocations.
  std::set<const Rule*> own_breaches_;
  reports::Outcome outcome_;
};

// Why the rest of a case was skipped after this rule failed.
inline Reason StoppedBy(std::string_view rule) { return {Cause::kStoppedBy, std::string(rule)}; }

// Skips `rule` even if it was exercised, unless it was seen broken.
void CannotTell(std::string_view rule, const Reason& reason, reports::Outcome& outcome);

// Makes findings of the signs that are frequent enough.
void PoolSigns(std::vector<reports::Outcome>& outcomes);

// A fault that another case shows in a first session is not one of later sessions.
void PoolSessions(std::vector<reports::Outcome>& outcomes);

// Adds a sanitizer's report, if there is one: to the crash that it explains, or else as a breach of
// `rule`, and then this gives true.
bool AddSanitizerReport(const Rule& rule, const std::string& report, reports::Outcome& outcome);

}  // namespace pipecheck::conformance
