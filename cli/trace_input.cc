#include "cli/trace_input.h"

#include <CLI/CLI.hpp>

#include "cli/files.h"
#include "reference/trace/reader.h"

namespace pipecheck::cli {

TraceInput::TraceInput(CLI::App& parser, const char* sender_help) {
  parser.add_option("TRACE", path_, "Raw packets or JSON Lines; - is standard input")->required();
  parser.add_option("--sender", sender_, sender_help)->check(CLI::IsMember({"target", "host"}));
}

std::optional<Side> TraceInput::sender() const {
  if (sender_.empty()) return std::nullopt;
  return sender_ == "host" ? Side::kHost : Side::kTarget;
}

void TraceInput::Read(const trace::PieceSink& sink) const {
  ReadFile(path_, [&](std::istream& in) { trace::ReadTrace(in, sink, sender()); });
}

}  // namespace pipecheck::cli
