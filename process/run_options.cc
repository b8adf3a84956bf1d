#include "process/run_options.h"

#include <fmt/format.h>

namespace pipecheck::process {

std::vector<std::string> RepeatArguments(const RunOptions& options) {
  const RunOptions usual;
  std::vector<std::string> words;
  const auto add = [&](const char* name, const auto& value) {
    words.insert(words.end(), {name, fmt::format("{}", value)});
  };
  if (options.adapter) words.emplace_back("--adapter");
  if (options.foreground) words.emplace_back("--foreground");
  if (options.preload_armnn) words.emplace_back("--preload-armnn");
  if (options.attach) words.emplace_back("--attach");
  if (!options.restart.empty()) add("--restart", options.restart);
  if (options.allow_harmful) words.emplace_back("--allow-harmful");
  if (const auto user = options.peer_user.named()) add("--peer-user", transport::NameOfUser(*user));
  if (!options.isolation) words.emplace_back("--no-isolation");
  if (options.endpoint) add("--endpoint", options.endpoint->ToString());
  if (options.startup_seconds != usual.startup_seconds) {
    add("--startup-timeout", options.startup_seconds);
  }
  if (options.timeout_scale != usual.timeout_scale) add("--timeout-scale", options.timeout_scale);
  if (!options.attach) words.emplace_back("--");
  words.insert(words.end(), options.command.begin(), options.command.end());
  return words;
}

}  // namespace pipecheck::process
