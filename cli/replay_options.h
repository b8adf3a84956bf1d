// The file that replay and scenario read, and the options that choose from it.
#pragma once

#include <string>

#include "cli/command.h"
#include "conformance/replay/replay_input.h"

namespace pipecheck::cli {

class ReplayOptions {
 public:
  // Adds TRACE, --case and --against.
  explicit ReplayOptions(CLI::App& parser);
  ReplayOptions(const ReplayOptions&) = delete;
  ReplayOptions& operator=(const ReplayOptions&) = delete;

  const std::string& path() const { return path_; }
  const std::string& chosen() const { return case_; }
  // Throws std::runtime_error, with the file's name.
  conformance::ReplayInput Read() const;

 private:
  std::string path_;
  std::string case_;
  std::string against_;
};

}  // namespace pipecheck::cli
