// The options of every command that runs a program.
#pragma once

#include <string>

#include "cli/command.h"
#include "process/run_options.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class Option;
}

namespace pipecheck::cli {

class Running {
 public:
  // Adds --jobs, --startup-timeout, --timeout-scale, --endpoint and --no-isolation.
  explicit Running(CLI::App& parser);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  // Adds --attach, which it returns, --restart, --allow-harmful and --peer-user.
  CLI::Option* AddAttachOptions(CLI::App& parser);

  // Adds --preload-armnn. Call it after AddAttachOptions.
  void AddPreloadOption(CLI::App& parser);

  void AddLogOption(CLI::App& parser) { AddLogOption(parser, options_.log_dir); }
  static void AddLogOption(CLI::App& parser, std::string& folder);

  // Throws if an option is wrong. `side` is what the program is.
  process::RunOptions Options(Side side, const Invocation& invocation) const;

 private:
  process::RunOptions options_;
};

}  // namespace pipecheck::cli
