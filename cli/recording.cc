#include "cli/recording.h"

#include <chrono>
#include <stdexcept>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "conformance/runner/launcher.h"

namespace pipecheck::cli {
namespace {

transport::PeerUser PeerUserOf(const std::string& user) try {
  return transport::PeerUser::Parse(user);
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(std::string("--peer-user: ") + error.what());
}

}  // namespace

Duration SecondsOf(const char* option, double seconds) {
  if (seconds >= 0.001 && seconds <= 365 * 86400) {
    return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
  }
  throw std::invalid_argument(
      fmt::format("{} {}: give seconds, from 0.001 to a year", option, seconds));
}

Recording::Recording(CLI::App& parser)
    : running_(parser), startup_timeout_(parser.get_option("--startup-timeout")) {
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
  parser.add_flag("--keep-listening", source_.keeps_listening,
                  "Without a COMMAND: go on after the last target has left");
  parser
      .add_option_function<std::string>(
          "--peer-user", [this](const std::string& user) { source_.peer_user = PeerUserOf(user); },
          "On a Unix socket, accept this user too, besides you and root")
      ->type_name("USER");
  parser.get_option("--no-isolation")
      ->description("Never use a private network, even if the endpoint is taken");
  parser.get_option("--startup-timeout")
      ->description(
          "Wait this long for the first connection (default: 10, or without a COMMAND for ever)");
  running_.AddPreloadOption(parser);
}

recording::SourceOptions Recording::Source(const process::RunOptions& options) const {
  recording::SourceOptions source = source_;
  if (startup_timeout_->count() > 0)
    source.first_timeout = Scaled(std::chrono::duration<double>(options.startup_seconds), options);
  return source;
}

}  // namespace pipecheck::cli
