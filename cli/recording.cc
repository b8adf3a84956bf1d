#include "cli/recording.h"

#include <chrono>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace pipecheck::cli {

Duration SecondsOf(const char* option, double seconds) {
  if (seconds >= 0.001 && seconds <= 365 * 86400) {
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  }
  throw std::invalid_argument(
      fmt::format("{} {}: give seconds, from 0.001 to a year", option, seconds));
}

Recording::Recording(CLI::App& parser) : running_(parser) {
  parser.remove_option(parser.get_option("--jobs"));
  parser.add_option("-o,--output", files_.name, "Write NAME.target.bin and NAME.host.bin")
      ->type_name("NAME")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  parser.add_flag("-f,--force", files_.overwrite, "Replace a recording of that name");
  parser
      .add_option_function<double>(
          "--duration", [this](double seconds) { duration_ = SecondsOf("--duration", seconds); },
          "End this long after the target connects")
      ->type_name("SECONDS");
  parser.add_flag("--keep-listening", keeps_listening_,
                  "Without a COMMAND: go on after the last target has left");
  running_.AddPreloadOption(parser);
}

}  // namespace pipecheck::cli
