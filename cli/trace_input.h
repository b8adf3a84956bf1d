// The trace that a command reads.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "reference/trace/assembler.h"

namespace pipecheck::cli {

// A long read shows its progress, if standard error is a terminal.
void ReadTraceFile(const std::string& path, const trace::PieceSink& sink,
                   std::optional<Side> sender = std::nullopt, bool show_progress = true);

class TraceInput {
 public:
  // Adds the argument TRACE and the option --sender, with that help.
  explicit TraceInput(CLI::App& parser, const char* sender_help =
                                            "Who wrote a raw trace, if its first packet misleads");
  TraceInput(const TraceInput&) = delete;
  TraceInput& operator=(const TraceInput&) = delete;

  const std::string& path() const { return path_; }
  std::optional<Side> sender() const;

  void Read(const trace::PieceSink& sink, bool show_progress = true) const;

 private:
  std::string path_;
  std::string sender_;
};

}  // namespace pipecheck::cli
