#include "cli/running.h"

#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "cli/outputs.h"
#include "process/armnn_preload.h"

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
          "@NAME, a socket path or tcp:HOST:PORT (default: @gatord_namespace)")
      ->type_name("WHERE");
  parser.add_flag_callback(
      "--no-isolation", [this] { options_.isolation = false; },
      "Let the program reach this machine's network");
}

CLI::Option* Running::AddAttachOptions(CLI::App& parser) {
  CLI::Option* const attach =
      parser.add_flag("--attach", options_.attach, "Judge a program that someone else starts")
          ->excludes("--jobs");
  parser.add_option("--restart", options_.restart, "With --attach: run this before each case")
      ->type_name("COMMAND")
      ->check([](const std::string& text) { return text.empty() ? "the command is empty" : ""; })
      ->needs(attach);
  parser
      .add_flag("--allow-harmful", options_.allow_harmful,
                "With --attach alone: also run the cases that may kill the program")
      ->needs(attach);
  parser
      .add_option_function<std::string>(
          "--peer-user",
          [this](const std::string& text) {
            options_.peer_user = transport::PeerUser::Parse(text);
          },
          "With --attach: also judge a program of this user, not only your own or root's")
      ->type_name("USER")
      ->needs(attach);
  return attach;
}

void Running::AddPreloadOption(CLI::App& parser) {
  CLI::Option* const preload = parser.add_flag(
      "--preload-armnn", options_.preload_armnn,
      "Switch profiling on in an unmodified Arm NN program, and give it more buffers");
  if (CLI::Option* const attach = parser.get_option_no_throw("--attach")) preload->excludes(attach);
}

void Running::AddLogOption(CLI::App& parser, std::string& folder) {
  parser
      .add_option("--log-dir", folder,
                  "Keep each case's standard output, standard error and trace there")
      ->type_name("DIR")
      ->check([](const std::string& text) { return text.empty() ? "the name is empty" : ""; });
}

process::RunOptions Running::Options(Side side, const Invocation& invocation) const {
  DemandRange("--startup-timeout", options_.startup_seconds, 0.01, 86400);
  DemandRange("--timeout-scale", options_.timeout_scale, 0.01, 1000);
  if (options_.attach && !invocation.program.empty()) {
    throw std::invalid_argument(
        "--attach starts no program, so nothing may follow --. To have a command run before each "
        "case, quote it as one word after --restart.");
  }
  if (options_.preload_armnn && invocation.program.empty()) {
    throw std::invalid_argument(
        fmt::format("--preload-armnn needs a program after --. To start the program yourself, set "
                    "LD_PRELOAD={} for it.",
                    process::FindPreloadLibrary()));
  }
  if (!options_.log_dir.empty()) OpenFolder(options_.log_dir);
  process::RunOptions options = options_;
  options.side = side;
  options.command = invocation.program;
  return options;
}

}  // namespace pipecheck::cli
