#include "conformance/model/growth.h"

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

std::vector<Overdue> Growth::Leaks(const process::Usage& now) const {
  const process::Usage& first = samples_.front();
  const process::Usage& middle = samples_[samples_.size() / 2];
  const std::int64_t sessions = (std::ssize(samples_) - 1) * tolerance::kSessionsPerSample;
  std::vector<Overdue> leaks;
  const auto check = [&](const Rule& rule, std::int64_t process::Usage::*figure,
                         std::int64_t in_each_half, const char* what, int shift) {
    if (middle.*figure - first.*figure < in_each_half ||
        now.*figure - middle.*figure < in_each_half)
      return;
    leaks.push_back({&rule,
                     {"it to free what a session held",
                      fmt::format("Over {} sessions, its {} grew from {} to {}.", sessions, what,
                                  first.*figure >> shift, now.*figure >> shift)}});
  };
  check(rules::kHostFreesSessions, &process::Usage::descriptors, tolerance::kLeakedHandles,
        "open descriptors", 0);
  check(rules::kHostFreesSessions, &process::Usage::threads, tolerance::kLeakedHandles,
        "threads and processes", 0);
  if (!CanTellMemory()) return leaks;
  check(rules::kHostSteadyMemory, &process::Usage::resident,
        sessions / 2 * tolerance::kLeakedMemory, "memory in MiB", 20);
  check(rules::kHostSteadyMemory, &process::Usage::reserved,
        sessions / 2 * tolerance::kLeakedAddresses, "address space in MiB", 20);
  return leaks;
}

}  // namespace pipecheck::conformance
