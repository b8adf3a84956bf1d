#include "process/followed_process.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>

#include "process/process_table.h"

namespace pipecheck::process {
namespace {

// The start of struct pidfd_info in linux/pidfd.h, which older systems' headers lack.
struct PidfdInfo {
  static constexpr std::uint64_t kExit = 1 << 3;

  std::uint64_t mask = kExit;
  std::uint64_t cgroup = 0;
  std::array<std::uint32_t, 11> ids{};
  std::int32_t exit_code = 0;
};

}  // namespace

FollowedProcess::FollowedProcess(pid_t pid)
    : pid_(pid), handle_(static_cast<int>(syscall(SYS_pidfd_open, pid, 0))) {}

bool FollowedProcess::HasEnded() const {
  return handle_ ? transport::AwaitReady(handle_.get(), POLLIN, {}) : !StartTicksOf(pid_);
}

std::optional<int> FollowedProcess::Status() const {
  if (const std::optional<int> status = StatusOfZombie(pid_)) return status;
  PidfdInfo info;
  if (ioctl(handle_.get(), _IOWR(0xff, 11, PidfdInfo), &info) != 0 ||
      (info.mask & PidfdInfo::kExit) == 0)
    return std::nullopt;
  return info.exit_code;
}

}  // namespace pipecheck::process
