// A constant for each rule, such as rules::kSplitHeader.
#pragma once

#include "conformance/rules/rule.h"

namespace pipecheck::conformance::rules {

#define PIPECHECK_RULE(name, id, level, side, needs, text, evidence) \
  inline constexpr Rule name{id, reports::Level::level, Side::side, Needs::needs, text, evidence};
#include "conformance/rules/all_rules.inc"
#undef PIPECHECK_RULE

}  // namespace pipecheck::conformance::rules
