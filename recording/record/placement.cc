#include "recording/record/placement.h"

#include <exception>
#include <system_error>

#include <fmt/format.h>

#include "process/armnn_preload.h"
#include "process/isolation.h"
#include "process/placement.h"

namespace pipecheck::recording {
namespace {

struct WouldWait : std::exception {};

// Null if another host or another pipecheck has the endpoint.
std::unique_ptr<Listener> LockIfFree(const Endpoint& endpoint) try {
  std::unique_ptr<Listener> lock = process::LockEndpoint(endpoint, [] { throw WouldWait(); });
  try {
    const Listener trial(endpoint);
  } catch (const std::system_error& error) {
    // Any other error comes again, with advice, when the program is started.
    if (error.code() == std::errc::address_in_use) return nullptr;
  }
  return lock;
} catch (const WouldWait&) {
  return nullptr;
}

process::SubjectOptions OnThisNetwork(const process::RunOptions& options,
                                      const Endpoint& endpoint) {
  return {.process = {.command = options.command,
                      .environment = process::PreloadEnvironment(options),
                      .streams = process::Streams::kInherited,
                      .show_stderr = true},
          .shared_endpoint = endpoint,
          .startup_timeout =
              process::Scaled(std::chrono::duration<double>(options.startup_seconds), options)};
}

}  // namespace

process::SubjectOptions PlaceProgram(const process::RunOptions& options, PlacementNeeds needs,
                                     process::Progress& progress, std::unique_ptr<Listener>& lock) {
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  if (!needs.endpoint_is_hosts) lock = LockIfFree(endpoint);
  if (lock) return OnThisNetwork(options, endpoint);

  if (needs.may_redirect && !options.endpoint &&
      process::PreloadObstacle(options.command.at(0)).empty()) {
    progress.Say(fmt::format(
        "{} is taken, so the preload library sends the program to another name. That misses a "
        "target which is static or has no LD_PRELOAD, unless it honours {}.",
        endpoint.ToString(), kEndpointVariable));
    return OnThisNetwork(options, process::UniqueEndpoint());
  }
  process::SubjectOptions subject = process::PrepareToRunHere(options, progress, lock);
  if (subject.private_endpoint) {
    progress.Say(fmt::format(
        "{} is taken, so the program runs in a private network. It can't reach other machines, or "
        "this one's services by TCP or an abstract socket.",
        endpoint.ToString()));
  }
  return subject;
}

}  // namespace pipecheck::recording
