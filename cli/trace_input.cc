#include "cli/trace_input.h"

#include <chrono>
#include <filesystem>
#include <istream>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/files.h"
#include "process/progress.h"
#include "reference/trace/reader/reader.h"
#include "reference/trace/text.h"

namespace pipecheck::cli {

void ReadTraceFile(const std::string& path, const trace::PieceSink& sink,
                   std::optional<Side> sender, bool show_progress) {
  using Steady = std::chrono::steady_clock;
  constexpr auto kInterval = std::chrono::milliseconds(250);
  std::error_code unknown_size;
  const std::uintmax_t size = std::filesystem::file_size(path, unknown_size);
  process::Progress progress;
  auto due = show_progress ? Steady::now() + kInterval : Steady::time_point::max();
  std::uint64_t bytes = 0;
  ReadFile(path, [&](std::istream& in) {
    const auto counted = [&](const trace::Piece& piece) {
      sink(piece);
      bytes += piece.bytes.size();
      if (Steady::now() < due) return;
      due = Steady::now() + kInterval;
      const std::string name = trace::Printable(InputName(path));
      progress.Status(
          unknown_size || size == 0 || !in.good()
              ? fmt::format("{} MB of {}", bytes / 1'000'000, name)
              : fmt::format("{}% of {}", 100 * std::streamoff{in.tellg()} / size, name));
    };
    trace::ReadTrace(in, counted, sender);
  });
}

TraceInput::TraceInput(CLI::App& parser, const char* sender_help) {
  parser.add_option("TRACE", path_, "Raw packets or JSON Lines; - is standard input")->required();
  parser.add_option("--sender", sender_, sender_help)->check(CLI::IsMember({"target", "host"}));
}

std::optional<Side> TraceInput::sender() const {
  if (sender_.empty()) return std::nullopt;
  return sender_ == "host" ? Side::kHost : Side::kTarget;
}

void TraceInput::Read(const trace::PieceSink& sink, bool show_progress) const {
  ReadTraceFile(path_, sink, sender(), show_progress);
}

}  // namespace pipecheck::cli
