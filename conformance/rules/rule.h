// A rule is one sentence of the specification.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "pipecheck/wire/bytes.h"
#include "reports/outcome.h"

namespace pipecheck::conformance {

// The least that it takes to see a rule broken. Only `pipecheck decoder` judges kDecoder rules.
enum class Needs : std::uint8_t { kRecording, kProgram, kAdapter, kDecoder, kCounterList };

struct Rule {
  std::string_view id;  // "section.what-holds". Ids never change.
  reports::Level level;
  Side side;  // Who has to keep it.
  Needs needs;
  std::string_view text;
  std::string_view evidence;
};

// Every rule, in the order of the specification.
std::span<const Rule* const> Catalogue();

// Null for an unknown id.
const Rule* FindRule(std::string_view id);

reports::RuleInfo Describe(const Rule& rule);

}  // namespace pipecheck::conformance
