// A rule is one sentence of the specification.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "pipecheck/wire/bytes.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

// The least that it takes to see a rule broken. Only `pipecheck decoder` judges kDecoder rules.
// A kSanitizer rule is in a report only if it is broken: a silent sanitizer can't be seen.
enum class Needs : std::uint8_t {
  kRecording,
  kProgram,
  kAdapter,
  kDecoder,
  kCounterList,
  kSanitizer
};

struct Rule {
  std::string_view id;  // "section.what-holds". Ids never change.
  reports::Level level;
  Side side;  // Who has to keep it.
  Needs needs;
  std::string_view text;
  std::string_view evidence;
};

// It goes up when a rule is added or changed. docs/specification.md states it.
inline constexpr const char* kSpecificationVersion = "3";

// Every rule, in the order of the specification.
std::span<const Rule* const> Catalogue();

// Null for an unknown id.
const Rule* FindRule(std::string_view id);

// The mistake that most often breaks the rule, as a sentence. Empty if none stands out.
std::string_view UsualCause(const Rule& rule);

// Whether that mistake can show in this way.
bool FitsUsualCause(const Rule& rule, reports::Symptom symptom);

reports::RuleInfo Describe(const Rule& rule);
// The same, without the usual cause if the first finding about the rule does not fit it.
reports::RuleInfo Describe(const Rule& rule, const std::vector<reports::Outcome>& outcomes);

}  // namespace pipecheck::conformance
