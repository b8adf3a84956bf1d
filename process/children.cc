#include "process/children.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "process/process_table.h"

namespace pipecheck::process {

Children::Children(ChildWatch watch) : watch_(watch) {
  for (const pid_t pid : NumberedEntries("/proc")) known_[pid] = Kin::kStranger;
}

bool Children::Find(pid_t ancestor, const std::vector<pid_t>& except) {
  const std::size_t before = followed_.size();
  std::map<pid_t, Kin> now;
  for (const pid_t pid : NumberedEntries("/proc")) {
    const auto earlier = known_.find(pid);
    Kin& kin = now[pid];
    kin = earlier != known_.end()       ? earlier->second
          : IsDescendant(pid, ancestor) ? Kin::kDescendant
                                        : Kin::kStranger;
    if (kin != Kin::kDescendant || std::ranges::count(except, pid) != 0) continue;
    FollowedProcess process(pid);  // First, or it could end between the two steps.
    if (watch_ != ChildWatch::kOfDecoder && !HoldsASocket(pid)) continue;
    kin = Kin::kFollowed;
    followed_.push_back({std::move(process), NameOfProcess(pid)});
  }
  known_ = std::move(now);
  return followed_.size() > before;
}

bool IsFaultSignal(int signal) {
  constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
  return std::ranges::count(kFaults, signal) != 0;
}

const std::optional<Children::Crash>& Children::FirstCrash() {
  std::erase_if(followed_, [&](const Child& child) {
    if (!child.process.HasEnded()) return false;
    const std::optional<int> status = child.process.Status();
    missed_an_ending_ = missed_an_ending_ || !status;
    const int signal = status && WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    const bool crashed =
        IsFaultSignal(signal) || (signal == SIGPIPE && watch_ == ChildWatch::kOfTarget);
    if (crashed && !crash_) crash_ = {child.name, signal};
    return true;
  });
  return crash_;
}

std::vector<int> Children::Pids() const {
  std::vector<int> pids;
  for (const auto& [pid, kin] : known_) {
    if (kin != Kin::kStranger) pids.push_back(pid);
  }
  return pids;
}

}  // namespace pipecheck::process
