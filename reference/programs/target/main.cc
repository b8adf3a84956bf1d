#include <csignal>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include "pipecheck/adapter/adapter.h"
#include "pipecheck/target/profiler.h"
#include "pipecheck/transport/endpoint.h"
#include "reference/programs/target/workload.h"

namespace pipecheck::target {
namespace {

constexpr int kFailureExit = 2;

struct Arguments {
  std::string endpoint;
  std::uint16_t threads = 2;
  bool big_endian = false;
  bool old_timeline = false;
  bool adapter = false;
};

void Say(const std::string& text) { std::cerr << "pipecheck-target: " + text + "\n"; }

int RunTarget(const Arguments& arguments) {
  const Endpoint endpoint = arguments.endpoint.empty() ? Endpoint::FromEnvironment()
                                                       : Endpoint::Parse(arguments.endpoint);

  // Blocked before any thread starts, so that the stream ends on a whole packet.
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  if (!arguments.adapter) pthread_sigmask(SIG_BLOCK, &endings, nullptr);

  Profiler profiler(
      {.endpoint = arguments.endpoint,
       .start = false,
       .order = arguments.big_endian ? ByteOrder::kBig : kNativeOrder,
       .timeline_form = arguments.old_timeline ? TimelineForm::kOld : TimelineForm::kCurrent,
       .info = "pipecheck reference target",
       .software_version = "pipecheck " PIPECHECK_VERSION,
       .on_error = [](const Error& error) { Say(error.message); }});
  const Workload workload(profiler, arguments.threads);
  profiler.Start();

  if (arguments.adapter) return ServeAdapter(profiler) ? 0 : kFailureExit;
  Say("running for any host at " + endpoint.ToString() + ". Ctrl-C ends it.");
  int signal = 0;
  sigwait(&endings, &signal);
  return 0;
}

}  // namespace
}  // namespace pipecheck::target

int main(int argc, char** argv) {
  using pipecheck::target::kFailureExit;
  pipecheck::target::Arguments arguments;
  CLI::App app("The reference target: a pretend NPU driver that runs inferences until it is ended.",
               "pipecheck-target");
  app.set_version_flag("--version", "pipecheck-target " PIPECHECK_VERSION);
  app.add_option("--endpoint", arguments.endpoint,
                 "@name, a socket path or tcp:HOST:PORT (default: PIPECHECK_ENDPOINT, or else "
                 "Arm's socket name)");
  app.add_option("--threads", arguments.threads, "Threads that run inferences, one for each core")
      ->check(CLI::Range(1, 256))
      ->capture_default_str();
  app.add_flag("--big-endian", arguments.big_endian, "Send in big-endian byte order");
  app.add_flag("--old-timeline", arguments.old_timeline, "Send the timeline as Arm NN 20.05 did");
  app.add_flag("--adapter", arguments.adapter,
               "Also answer adapter requests on standard input, and end when it closes");
  try {
    app.parse(argc, argv);
    return pipecheck::target::RunTarget(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kFailureExit;
  } catch (const std::exception& error) {
    pipecheck::target::Say(error.what());
    return kFailureExit;
  }
}
