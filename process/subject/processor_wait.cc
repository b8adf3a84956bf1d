#include "process/subject/processor_wait.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace pipecheck::process {

Duration ProcessorWait::Update(const std::vector<int>& pids) {
  namespace fs = std::filesystem;
  constexpr Duration kBriefTurn = std::chrono::milliseconds(1);
  std::map<std::string, Schedule> now;
  const auto since_last = [&](const std::string& thread, const fs::path& folder) {
    Schedule& is = now[thread];
    std::ifstream(folder / "schedstat") >> is.running >> is.waiting >> is.turns;
    const Schedule& was = by_thread_[thread];
    return is.turns < was.turns
               ? Schedule{}
               : Schedule{is.running - was.running, is.waiting - was.waiting, is.turns - was.turns};
  };
  wake_up_delay_ -= wake_up_delay_ / 4;
  const std::string own = std::to_string(gettid());
  Duration longest{};
  for (const int pid : pids) {
    std::error_code gone;
    for (fs::directory_iterator each("/proc/" + std::to_string(pid) + "/task", gone);
         each != fs::directory_iterator(); each.increment(gone)) {
      const std::string thread = each->path().filename();
      if (thread == own) continue;
      const Schedule more = since_last(thread, each->path());
      longest = std::max(longest, Duration(more.waiting));
      if (more.turns > 0 && Duration(more.running) < more.turns * kBriefTurn)
        wake_up_delay_ = std::max(wake_up_delay_, Duration(more.waiting / more.turns));
    }
  }
  total_ += longest + Duration(since_last(own, "/proc/thread-self").waiting);
  by_thread_ = std::move(now);
  return total_;
}

}  // namespace pipecheck::process
