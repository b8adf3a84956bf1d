// Why a rule was not tested, or a case not finished. Logic goes by the cause and its effect, never
// by the words.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace pipecheck::reports {

// What a cause does to the verdict.
enum class Effect : std::uint8_t {
  kSkip,        // This case is no evidence for the rule. Another may be.
  kDoubt,       // The rule may have been broken unseen, so no other case can pass it.
  kStopped,     // A finding explains why the case ended. Without one, the case is unfinished.
  kLeftOut,     // The case is unfinished, but the user chose a kind of run that can't finish it.
  kUnfinished,  // The case is unfinished, and so the run has no verdict.
};

enum class Cause : std::uint8_t {
#define PIPECHECK_CAUSE(name, code, effect, words) name,
#include "reports/verdict/causes.inc"
#undef PIPECHECK_CAUSE
};

struct CauseInfo {
  Cause cause;
  const char* code;  // Reports store it, so it never changes.
  Effect effect;
  const char* words;  // {} stands for the detail.
};

std::span<const CauseInfo> AllCauses();
const CauseInfo& InfoOf(Cause cause);

struct Reason {
  Reason() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): most causes have no detail.
  Reason(Cause why, std::string more = {}) : cause(why), detail(std::move(more)) {}

  Cause cause = Cause::kNone;
  std::string detail{};  // It may hold any bytes that a peer sent.

  explicit operator bool() const { return cause != Cause::kNone; }
  Effect effect() const { return InfoOf(cause).effect; }
  bool operator==(const Reason&) const = default;
};

// A phrase without a full stop: "the target has no timeline".
std::string WordsOf(const Reason& reason);

}  // namespace pipecheck::reports
