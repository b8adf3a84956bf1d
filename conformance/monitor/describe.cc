#include "conformance/monitor/describe.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pipecheck::conformance {

std::string Describe(const std::vector<Uid>& uids) {
  if (uids.empty()) return "no uid";
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(uids), 8);
  return fmt::format(
      "uid{} {}{}", uids.size() == 1 ? "" : "s",
      fmt::join(uids.begin(), uids.begin() + shown, ", "),
      shown < std::ssize(uids) ? fmt::format(" and {} more", std::ssize(uids) - shown) : "");
}

std::string Describe(std::chrono::nanoseconds duration) {
  const auto ns = static_cast<double>(duration.count());
  if (ns >= 1e9) return fmt::format("{:.4g} s", ns / 1e9);
  if (ns >= 1e6) return fmt::format("{:.4g} ms", ns / 1e6);
  return ns >= 1e3 ? fmt::format("{:.4g} µs", ns / 1e3) : fmt::format("{} ns", duration.count());
}

std::string Describe(const PeriodicSelection& selection) {
  if (selection.empty) return "an empty body";
  if (selection.period.count() == 0) return Describe(selection.uids) + " with period 0";
  return Describe(selection.uids) + " every " + Describe(selection.period);
}

std::string Describe(const JobSelection& selection) {
  if (selection.uids.empty()) return "no uids";
  return fmt::format("{} for object {:#x}", Describe(selection.uids), selection.object_id);
}

std::string Describe(Kind kind) {
  constexpr const char* kNames[] = {"anything",       "a label",        "an entity",
                                    "an event class", "a relationship", "an event"};
  return kNames[static_cast<int>(kind)];
}

std::string Describe(GuidFacts facts) {
  const Word word = facts.word();
  if (facts.kind() == Kind::kEntity && (IsRunType(word) || IsLastingType(word)))
    return fmt::format("{} {}", word == Word::kInference ? "an" : "a", TextOf(word));
  if (facts.kind() == Kind::kLabel && word != Word::kOther)
    return fmt::format("the label {}", TextOf(word));
  return Describe(facts.kind());
}

}  // namespace pipecheck::conformance
