#include "process/placement.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "process/armnn_preload.h"
#include "process/elf_file.h"
#include "process/isolation.h"
#include "process/process_table.h"
#include "process/workers.h"

namespace pipecheck::process {
namespace {

using namespace std::chrono_literals;

bool HasPrivileges(const std::string& program) {
  const std::string path = FindProgram(program);
  struct stat file {};
  return HasCapabilities(getpid()) ||
         getxattr(path.c_str(), "security.capability", nullptr, 0) > 0 ||
         (stat(path.c_str(), &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0);
}

}  // namespace

Isolation TryIsolation(const RunOptions& options) {
  if (!options.isolation) return {"--no-isolation was given"};
  if (options.endpoint && !CanIsolate(*options.endpoint)) {
    return {"no network namespace can keep " + options.endpoint->ToString() + " apart"};
  }
  // Ubuntu 24.04 grants the namespace and then refuses to set it up, so it is tried in full.
  const JobResult attempt =
      RunInWorker({.work = [] { return EnterPrivateNetwork() ? "user" : ""; }});
  if (!attempt.done) return {"this machine forbids network namespaces (" + attempt.text + ")"};
  if (attempt.text.empty() || !HasPrivileges(options.command.at(0))) return {};
  return {.caveat =
              "The program ran in a user namespace, which takes its capabilities, such as "
              "root's right to open any device. If it needs them, give --no-isolation."};
}

SubjectOptions PrepareToRunHere(const RunOptions& options, Progress& progress,
                                std::unique_ptr<Listener>& lock) {
  const Endpoint endpoint = options.endpoint.value_or(Endpoint{});
  SubjectOptions subject{
      .side = options.side,
      .process = {.command = options.command,
                  .environment = PreloadEnvironment(options),
                  .streams = options.adapter ? Streams::kPiped : Streams::kInherited,
                  .show_stderr = true},
      .startup_timeout = Scaled(options.startup_seconds * 1s, options)};
  const Isolation isolation = TryIsolation(options);
  if (isolation.obstacle.empty()) {
    if (!isolation.caveat.empty()) progress.Say(isolation.caveat);
    EnterPrivateNetwork();
    subject.private_endpoint = endpoint;
  } else {
    lock = LockEndpoint(endpoint, progress);
    subject.shared_endpoint = endpoint;
  }
  return subject;
}

Duration Scaled(std::chrono::duration<double> seconds, const RunOptions& options) {
  return std::chrono::duration_cast<Duration>(seconds * options.timeout_scale);
}

}  // namespace pipecheck::process
