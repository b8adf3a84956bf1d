// A command of a scenario. It may be started from a program with threads, such as a GoogleTest.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reference/transport/descriptor.h"

namespace pipecheck::conformance::scenario {

// It has a process group of its own, which is killed when this object or this process ends.
class ShellCommand {
 public:
  // `variables` are as NAME=VALUE. Throws std::system_error.
  ShellCommand(const std::string& command, const std::vector<std::string>& variables);
  ~ShellCommand();
  ShellCommand(const ShellCommand&) = delete;
  ShellCommand& operator=(const ShellCommand&) = delete;

  // Does not wait.
  bool HasEnded();
  bool succeeded() const { return status_ == 0; }
  // The shell found no such program, or none that it can execute.
  bool CouldNotStart() const;
  // Sentences on how it ended, or that it has not, and on the end of its output.
  std::string Account() const;

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> output_;
  transport::Descriptor lifeline_;
  pid_t shell_ = 0;
  std::optional<int> status_;
};

}  // namespace pipecheck::conformance::scenario
