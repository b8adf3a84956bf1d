#include "process/process_limit.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "process/process_table.h"

namespace pipecheck::process {

std::optional<ProcessLimit> FindProcessLimit() {
  std::optional<ProcessLimit> tightest;
  const auto consider = [&](const char* name, std::int64_t most, std::int64_t used) {
    if (!tightest || most - used < tightest->room)
      tightest = {most - used, fmt::format("{} is {}", name, most)};
  };
  rlimit limit{};
  if (getuid() != 0 && getrlimit(RLIMIT_NPROC, &limit) == 0 && limit.rlim_cur < INT32_MAX)
    consider("ulimit -u", static_cast<std::int64_t>(limit.rlim_cur), ThreadsOfUser(getuid()));

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":pids:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/pids";
    for (std::filesystem::path group = root + line.substr(line.find(":/") + 1);
         group.string().size() >= root.size(); group = group.parent_path()) {
      std::int64_t most = 0;
      std::int64_t used = 0;
      if (std::ifstream(group / "pids.max") >> most &&
          std::ifstream(group / "pids.current") >> used)
        consider("the cgroup's pids.max (Docker's --pids-limit)", most, used);
    }
  }
  return tightest;
}

std::string ProcessLimitHint(int error) {
  if (error != EAGAIN) return {};
  const std::optional<ProcessLimit> limit = FindProcessLimit();
  return fmt::format(" The limit on processes is reached ({}). Raise it, or give fewer --jobs.",
                     limit ? limit->name : "ulimit -u, or a container's pids.max");
}

}  // namespace pipecheck::process
