#include "cli/replay_options.h"

#include <stdexcept>

#include <CLI/CLI.hpp>

#include "cli/files.h"

namespace pipecheck::cli {

ReplayOptions::ReplayOptions(CLI::App& parser) {
  parser.add_option("TRACE", path_,
                    "A walk, raw packets, JSON Lines or a JSON report; - is standard input");
  parser.add_option("--case", case_, "A report's failed case, or a rule that it broke")
      ->type_name("ID");
  parser
      .add_option("--against", against_,
                  "What COMMAND is, if TRACE has both sides (default: target)")
      ->check(CLI::IsMember({"target", "host"}));
}

conformance::ReplayInput ReplayOptions::Read() const {
  constexpr std::size_t kLargestScript = std::size_t{256} << 20;
  const std::string file = ReadWholeFile(path_, kLargestScript);
  std::optional<Side> program;
  if (!against_.empty()) program = against_ == "host" ? Side::kHost : Side::kTarget;
  try {
    return conformance::ReadReplayInput(file, case_, program);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(InputName(path_) + ": " + error.what());
  }
}

}  // namespace pipecheck::cli
