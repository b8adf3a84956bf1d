// Where a program can run on this machine: in a private network, or under the endpoint's lock.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "process/process_subject.h"
#include "process/progress.h"
#include "process/run_options.h"

namespace pipecheck::process {

struct Isolation {
  std::string obstacle{};  // Why there can be no private network. Empty if there can.
  std::string caveat{};    // What it does to the program, as sentences.
};

Isolation TryIsolation(const RunOptions& options);

// For a program that this process, which must have one thread, runs by itself. It moves into a
// private network if it can, and otherwise takes the endpoint's `lock`.
SubjectOptions PrepareToRunHere(const RunOptions& options, Progress& progress,
                                std::unique_ptr<Listener>& lock);

// `seconds`, times the timeout scale.
Duration Scaled(std::chrono::duration<double> seconds, const RunOptions& options);

}  // namespace pipecheck::process
