#include "process/subject/processor_wait.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace pipecheck::process {

Duration ProcessorWait::Update(const std::vector<int>& pids) {
  namespace fs = std::filesystem;
  std::map<std::string, Duration> now;
  const auto waited = [&](const std::string& thread, const fs::path& folder) {
    Duration::rep running = 0;
    Duration::rep waiting = 0;
    std::ifstream(folder / "schedstat") >> running >> waiting;
    now[thread] = Duration(waiting);
    return std::max(Duration(waiting) - by_thread_[thread], Duration::zero());
  };
  const std::string own = std::to_string(gettid());
  Duration longest{};
  for (const int pid : pids) {
    std::error_code gone;
    for (fs::directory_iterator each("/proc/" + std::to_string(pid) + "/task", gone);
         each != fs::directory_iterator(); each.increment(gone)) {
      const std::string thread = each->path().filename();
      if (thread != own) longest = std::max(longest, waited(thread, each->path()));
    }
  }
  total_ += longest + waited(own, "/proc/thread-self");
  by_thread_ = std::move(now);
  return total_;
}

}  // namespace pipecheck::process
