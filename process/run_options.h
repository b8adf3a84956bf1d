// How to run a program, as every command that runs one is told.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipecheck/transport/endpoint.h"
#include "pipecheck/wire/bytes.h"
#include "reference/transport/peer_user.h"

namespace pipecheck::process {

struct RunOptions {
  Side side = Side::kTarget;  // What the program is.
  std::vector<std::string> command{};
  unsigned jobs = 0;  // 0 chooses by the number of cores.
  std::optional<Endpoint> endpoint{};
  double startup_seconds = 10;  // Times the timeout scale.
  double timeout_scale = 1;
  bool isolation = true;
  bool adapter = false;
  bool foreground = false;
  std::string log_dir{};
  bool preload_armnn = false;  // See armnn_preload.h.

  bool attach = false;              // Someone else starts it, so there is no command.
  std::string restart{};            // With `attach`: a shell command that gives a fresh program.
  bool allow_harmful = false;       // With `attach` and no `restart`.
  transport::PeerUser peer_user{};  // With `attach`: whose program it may be.
};

// The options that a repeat needs for the same result, then "--" and the command, if any.
std::vector<std::string> RepeatArguments(const RunOptions& options);

}  // namespace pipecheck::process
