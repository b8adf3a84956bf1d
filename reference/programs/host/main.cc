// pipecheck-host: the reference host. It captures everything and prints what it receives.

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include <CLI/CLI.hpp>

#include "pipecheck/host/host.h"
#include "pipecheck/host/packet_log.h"
#include "reference/programs/host/adapter.h"
#include "reference/programs/host/output.h"
#include "reference/programs/host/summary.h"
#include "reference/trace/text.h"

namespace pipecheck::host_program {
namespace {

struct Options {
  std::optional<std::string> endpoint;
  CaptureSettings capture;
  LogDetail detail = LogDetail::kPackets;
  bool once = false;
  bool adapter = false;
};

class EndOfProgram final : public PacketHandler {
 public:
  void OnPacket(const Delivery& /*delivery*/, HostSession& /*session*/) override {}
  void OnEnd(HostSession& session) override {
    if (session.metadata()) kill(getpid(), SIGTERM);
  }
};

void Serve(const Endpoint& endpoint, const Options& options) {
  // Blocked before any thread starts, so that only sigwait takes them.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);

  Host host({.session = {.capture = options.capture}, .on_session = [&](HostSession& session) {
               session.AddHandler(MakePacketLog(PrintLine, options.detail));
               session.AddHandler(MakeSummary());
               if (options.once) session.AddHandler(std::make_shared<EndOfProgram>());
             }});
  const Endpoint bound = host.Listen(endpoint);
  PrintLine("Listening on " + trace::Printable(bound.ToString()));
  int received = 0;
  sigwait(&stop, &received);
  // If stopping waits on a reader of our output, a second Ctrl-C still ends the program.
  sigdelset(&stop, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
}

void AddOptions(CLI::App& app, Options& options) {
  app.set_version_flag("--version", "pipecheck-host " PIPECHECK_VERSION);
  app.add_option("--endpoint", options.endpoint,
                 "@NAME, a socket path or tcp:HOST:PORT (default: $PIPECHECK_ENDPOINT, or "
                 "@gatord_namespace)")
      ->type_name("WHERE");
  const auto set_period = [&](std::uint32_t microseconds) {
    options.capture.period = std::chrono::microseconds(microseconds);
  };
  const auto set_counters = [&](const std::vector<std::string>& globs) {
    options.capture.wanted = [globs](const CounterInfo& counter) {
      return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
        return fnmatch(glob.c_str(), counter.record->name.c_str(), FNM_CASEFOLD) == 0;
      });
    };
  };
  CLI::Option* const plain[] = {
      app.add_option_function<std::uint32_t>("--period-us", set_period,
                                             "The capture period (default: 10000)")
          ->type_name("N"),
      app.add_option_function<std::vector<std::string>>("--counter", set_counters,
                                                        "Capture only counters with such a name")
          ->type_name("GLOB"),
      app.add_flag_callback(
          "--no-counters", [&] { options.capture.counters = false; }, "Capture no counters"),
      app.add_flag_callback(
          "--no-timeline", [&] { options.capture.timeline = false; }, "Switch the timeline off"),
      app.add_flag_callback(
          "-q,--quiet", [&] { options.detail = LogDetail::kSessions; },
          "Print only targets, their faults and their summaries"),
      app.add_flag_callback(
          "-v,--verbose", [&] { options.detail = LogDetail::kMessages; },
          "Print each timeline message too"),
      app.add_flag("--once", options.once, "Exit when the first target leaves")};
  CLI::Option* const adapter =
      app.add_flag("--adapter", options.adapter, "Take orders from `pipecheck host --adapter`");
  adapter->each([others = std::vector(std::begin(plain), std::end(plain))](const std::string&) {
    for (const CLI::Option* other : others) {
      if (other->count() > 0) throw CLI::ExcludesError("--adapter", other->get_name());
    }
  });
}

int Main(int argc, char** argv) {
  CLI::App app("The reference host of the Arm NN external profiling protocol.", "pipecheck-host");
  Options options;
  AddOptions(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  const Endpoint endpoint =
      options.endpoint ? Endpoint::Parse(*options.endpoint) : Endpoint::FromEnvironment();
  try {
    options.adapter ? RunAdapter(endpoint) : Serve(endpoint, options);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::address_in_use) throw;
    throw std::runtime_error(endpoint.ToString() + " is taken by another host, such as gatord");
  }
  return 0;
}

}  // namespace
}  // namespace pipecheck::host_program

int main(int argc, char** argv) {
  try {
    return pipecheck::host_program::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "pipecheck-host: " << pipecheck::trace::Printable(error.what()) << '\n';
    return 2;
  }
}
