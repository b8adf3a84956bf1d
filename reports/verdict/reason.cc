#include "reports/verdict/reason.h"

#include <array>

#include <fmt/format.h>

namespace pipecheck::reports {

std::span<const CauseInfo> AllCauses() {
  static constexpr std::array kCauses{
#define PIPECHECK_CAUSE(name, code, effect, words) \
  CauseInfo{Cause::name, code, Effect::effect, words},
#include "reports/verdict/causes.inc"
#undef PIPECHECK_CAUSE
  };
  return kCauses;
}

const CauseInfo& InfoOf(Cause cause) { return AllCauses()[static_cast<std::size_t>(cause)]; }

std::string WordsOf(const Reason& reason) {
  return fmt::format(fmt::runtime(InfoOf(reason.cause).words), reason.detail);
}

}  // namespace pipecheck::reports
