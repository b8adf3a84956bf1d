#include "process/isolation.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <random>
#include <string>
#include <system_error>

#include <fmt/format.h>

#include "reference/transport/descriptor.h"

namespace pipecheck::process {
namespace {

void WriteProcFile(const char* path, const std::string& text) {
  const transport::Descriptor file(open(path, O_WRONLY | O_CLOEXEC));
  if (!file || write(file.get(), text.data(), text.size()) < 0) transport::ThrowLastError(path);
}

void RaiseLoopback() {
  const transport::Descriptor fd(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{};
  std::memcpy(loopback.ifr_name, "lo", 3);
  loopback.ifr_flags = IFF_UP;
  if (ioctl(fd.get(), SIOCSIFFLAGS, &loopback) != 0) transport::ThrowLastError("loopback");
}

}  // namespace

bool EnterPrivateNetwork() {
  // Root does without a user namespace, in which it would lose its access to others' files.
  const bool needs_user = unshare(CLONE_NEWNET) != 0;
  if (needs_user) {
    const uid_t user = geteuid();
    const gid_t group = getegid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) transport::ThrowLastError("unshare");
    WriteProcFile("/proc/self/setgroups", "deny");
    WriteProcFile("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
    WriteProcFile("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
  }
  RaiseLoopback();
  return needs_user;
}

bool CanIsolate(const Endpoint& endpoint) {
  if (endpoint.kind != Endpoint::Kind::kTcp) return endpoint.kind == Endpoint::Kind::kAbstract;
  return endpoint.name.starts_with("127.") || endpoint.name == "localhost" ||
         endpoint.name == "::1";
}

Endpoint UniqueEndpoint() {
  // A pid is not enough: containers that share a network each count their own.
  std::random_device random;
  return {.name = fmt::format("pipecheck-{:08x}{:08x}", random(), random())};
}

std::unique_ptr<Listener> LockEndpoint(const Endpoint& endpoint, Progress& progress) {
  return LockEndpoint(endpoint, [&] {
    progress.Say("Waiting for another pipecheck run to finish with " + endpoint.ToString() + ".");
  });
}

std::unique_ptr<Listener> LockEndpoint(const Endpoint& endpoint,
                                       const std::function<void()>& on_wait) {
  // One endpoint may be spelt in several ways, so the key is the part that can't vary.
  const std::string key = endpoint.kind == Endpoint::Kind::kTcp
                              ? std::to_string(endpoint.port)
                              : endpoint.name.substr(endpoint.name.rfind('/') + 1);
  const Endpoint lock{.name = fmt::format("pipecheck-lock:{:.90}", key), .padded = false};
  for (bool told = false;; told = true) {
    try {
      return std::make_unique<Listener>(lock);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::address_in_use) throw;
    }
    if (!told) on_wait();
    SystemClock().SleepFor(std::chrono::milliseconds(20));
  }
}

}  // namespace pipecheck::process
