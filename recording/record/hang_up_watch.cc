#include "recording/record/hang_up_watch.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "process/process.h"
#include "process/process_table.h"

namespace pipecheck::recording {
namespace {

// That can take seconds, and until then the process has not ended.
bool IsDumpingCore(pid_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  for (std::string line; std::getline(status, line);) {
    if (line == "CoreDumping:\t1") return true;
  }
  return false;
}

}  // namespace

void HangUpWatch::Add(const SocketConnection& target) {
  const std::optional<int> pid = target.PeerPid();
  const auto is_it = [&](const Watched& each) { return each.process.pid() == pid; };
  if (!pid || !process::Exists(*pid) || std::ranges::any_of(watched_, is_it)) return;
  watched_.push_back({process::FollowedProcess(*pid), process::NameOfProcess(*pid)});
}

std::vector<std::string> HangUpWatch::AwaitDeaths(Duration patience) const {
  // Often, since an older kernel forgets the status once the parent has collected it.
  constexpr std::chrono::milliseconds kGlance(1);
  Clock& clock = SystemClock();
  std::map<pid_t, std::optional<int>> statuses;
  for (const TimePoint end = clock.Now() + patience; statuses.size() < watched_.size();) {
    const bool last_look = clock.Now() >= end;
    for (const auto& [process, name] : watched_) {
      if (process.HasEnded()) statuses.try_emplace(process.pid(), process.Status());
    }
    if (last_look) break;
    clock.SleepFor(kGlance);
  }

  std::vector<std::string> deaths;
  for (const auto& [process, name] : watched_) {
    const auto status = statuses.find(process.pid());
    const bool ended = status != statuses.end();
    if (ended ? status->second == 0 : !IsDumpingCore(process.pid())) continue;
    const std::string how = !ended           ? "crashed"
                            : status->second ? process::DescribeStatus(*status->second).description
                                             : "ended";
    deaths.push_back(
        fmt::format("{}, pid {}, {} when pipecheck hung up.", name, process.pid(), how));
  }
  return deaths;
}

}  // namespace pipecheck::recording
