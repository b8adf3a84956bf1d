#include "conformance/model/growth.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

std::int64_t Growth::sessions() const {
  return (std::ssize(samples_) - 1) * tolerance::kSessionsPerSample;
}

std::int64_t Growth::Gain(std::int64_t process::Usage::*figure, const process::Usage& now) const {
  const std::int64_t middle = samples_[samples_.size() / 2].*figure;
  return std::min(middle - samples_.front().*figure, now.*figure - middle);
}

bool Growth::NeedsMoreSessions(const process::Usage& now) const {
  return CanTellMemory() && Leaks(now).empty() &&
         Gain(&process::Usage::resident, now) >=
             sessions() / 2 * tolerance::kLeakedMemory / tolerance::kLeakPasses;
}

std::vector<Overdue> Growth::Leaks(const process::Usage& now) const {
  const process::Usage& first = samples_.front();
  const std::int64_t half = std::min<std::int64_t>(sessions(), tolerance::kLeakSessions) / 2;
  std::vector<Overdue> leaks;
  const auto check = [&](const Rule& rule, std::int64_t process::Usage::*figure,
                         std::int64_t in_each_half, const char* what, int shift) {
    if (Gain(figure, now) < in_each_half) return;
    leaks.push_back({&rule,
                     {"it to free what a session held",
                      fmt::format("Over {} sessions, its {} grew from {} to {}.", sessions(), what,
                                  first.*figure >> shift, now.*figure >> shift)}});
  };
  check(rules::kHostFreesSessions, &process::Usage::descriptors, tolerance::kLeakedHandles,
        "open descriptors", 0);
  check(rules::kHostFreesSessions, &process::Usage::threads, tolerance::kLeakedHandles,
        "threads and processes", 0);
  if (!CanTellMemory()) return leaks;
  check(rules::kHostSteadyMemory, &process::Usage::resident, half * tolerance::kLeakedMemory,
        "memory in MiB", 20);
  check(rules::kHostSteadyMemory, &process::Usage::reserved, half * tolerance::kLeakedAddresses,
        "address space in MiB", 20);
  return leaks;
}

}  // namespace pipecheck::conformance
