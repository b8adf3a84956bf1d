// The trace that a command reads.
#pragma once

#include <optional>
#include <string>

#include "cli/command.h"
#include "reference/trace/assembler.h"

namespace pipecheck::cli {

class TraceInput {
 public:
  // Adds the argument TRACE and the option --sender, with that help.
  explicit TraceInput(CLI::App& parser, const char* sender_help =
                                            "Who wrote a raw trace, if its first packet misleads");
  TraceInput(const TraceInput&) = delete;
  TraceInput& operator=(const TraceInput&) = delete;

  const std::string& path() const { return path_; }
  std::optional<Side> sender() const;

  void Read(const trace::PieceSink& sink) const;

 private:
  std::string path_;
  std::string sender_;
};

}  // namespace pipecheck::cli
