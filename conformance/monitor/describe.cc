#include "conformance/monitor/describe.h"

#include <algorithm>
#include <iterator>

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

std::string DescribeCommand(const Packet& command) {
  const std::string name = NameOf(TypeOf(command));
  if (const auto* periodic = std::get_if<PeriodicSelection>(&command))
    return name + " of " + Describe(*periodic);
  const auto* const job = std::get_if<JobSelection>(&command);
  return job != nullptr ? name + " of " + Describe(*job) : name;
}

std::string DescribeDifference(std::vector<Uid> wanted, std::vector<Uid> given) {
  std::ranges::sort(wanted);
  std::ranges::sort(given);
  std::vector<Uid> lacking;
  std::vector<Uid> surplus;
  std::ranges::set_difference(wanted, given, std::back_inserter(lacking));
  std::ranges::set_difference(given, wanted, std::back_inserter(surplus));
  return (lacking.empty() ? "" : " It lacks " + Describe(lacking) + ".") +
         (surplus.empty() ? "" : " It adds " + Describe(surplus) + ".");
}

}  // namespace pipecheck::conformance
