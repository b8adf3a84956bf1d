#include "cli/running.h"

#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace pipecheck::cli {
namespace {

// CLI::Range lets "nan" through.
void DemandRange(const char* option, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw std::invalid_argument(
      fmt::format("{} {}: give a number from {} to {}", option, value, least, most));
}

}  // namespace

Running::Running(CLI::App& parser) {
  parser.add_option("-j,--jobs", options_.jobs, "Run this many copies at once (default: 8 a core)")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N");
  parser
      .add_option("--startup-timeout", options_.startup_seconds,
                  "Wait this long for the first connection (default: 10)")
      ->type_name("SECONDS");
  parser
      .add_option("--timeout-scale", options_.timeout_scale,
                  "Multiply every timeout, for a slow machine")
      ->type_name("X");
  parser
      .add_option_function<std::string>(
          "--endpoint",
          [this](const std::string& text) { options_.endpoint = Endpoint::Parse(text); },
          "@NAME, a socket path or tcp:HOST:PORT (default: Arm's name)")
      ->type_name("WHERE");
  parser.add_flag_callback(
      "--no-isolation", [this] { options_.isolation = false; },
      "Let the program reach this machine's network");
}

conformance::RunOptions Running::Options(Side side, const Invocation& invocation) const {
  DemandRange("--startup-timeout", options_.startup_seconds, 0.01, 86400);
  DemandRange("--timeout-scale", options_.timeout_scale, 0.01, 1000);
  conformance::RunOptions options = options_;
  options.side = side;
  options.command = invocation.program;
  return options;
}

}  // namespace pipecheck::cli
