// The host library in use. docs/host-library.md shows these lines.
// Usage: host-example          profiles the first target that connects, until it leaves
//        host-example FILE     profiles itself into FILE, with no host
//        host-example -r FILE  reads such a file

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <variant>

#include "pipecheck/host/file_only_connection.h"
#include "pipecheck/host/host.h"
#include "pipecheck/host/timeline_collector.h"
#include "pipecheck/host/trace_file.h"
#include "pipecheck/target/profiler.h"

using namespace std::chrono_literals;

class ValuePrinter : public pipecheck::PacketHandler {
  void OnPacket(const pipecheck::Delivery& delivery, pipecheck::HostSession& session) override {
    const auto* capture = std::get_if<pipecheck::PeriodicCapture>(&delivery.packet());
    if (capture == nullptr) return;  // Its body was unreadable.
    for (const auto& [uid, value] : capture->values) {
      const auto counter = session.FindCounter(uid);
      if (counter) std::cout << counter->record->name << " = " << value << "\n";
    }
  }
};

void PrintModel(const pipecheck::TimelineModel& model) {
  for (const pipecheck::ModelEntity& layer : model.EntitiesOfType("layer")) {
    std::cout << "layer " << layer.name() << " feeds " << layer.outputs().size() << "\n";
  }
  for (const pipecheck::ModelEntity& inference : model.EntitiesOfType("inference")) {
    std::cout << "inference with " << inference.children().size() << " workloads and "
              << inference.events().size() << " events\n";
  }
  std::cout << model.completed_inferences() << " complete, " << model.Unresolved().size()
            << " unresolved\n";
}

void ProfileOneTarget() {
  auto timeline = std::make_shared<pipecheck::TimelineCollector>();
  pipecheck::HostOptions options{.max_sessions = 1};
  options.session.capture.period = 50ms;
  options.on_session = [&](pipecheck::HostSession& session) {
    session.AddHandler(timeline);
    session.AddHandler(std::make_shared<ValuePrinter>(), {pipecheck::PacketType::kPeriodicCapture});
  };
  pipecheck::Host host(options);
  host.Listen();  // At PIPECHECK_ENDPOINT, or else at Arm's socket name.
  std::cerr << "Listening\n";

  if (timeline->AwaitInferences(1, 60s)) host.AwaitIdle(pipecheck::Duration::max());
  timeline->Read(PrintModel);
}

void ProfileWithoutHost(const std::string& path) {
  pipecheck::FileOnlyOptions file_only{
      .capture = {.period = 10ms},
      .target_file = std::make_shared<pipecheck::CaptureFile>(path),
      .log = [](std::string_view line) { std::cout << line << "\n"; }};
  pipecheck::Profiler profiler({.connect = [&] { return OpenFileOnlyConnection(file_only); }});
  profiler.WaitForHost(60s);
  profiler.timeline().Begin("inference").End();
}

void ReadProfile(const std::string& path) {
  for (const pipecheck::TraceRun& run : pipecheck::OpenTrace(path)) {
    if (!run.problem.empty()) std::cerr << run.problem << "\n";
    PrintModel(run.timeline);
  }
}

int main(int argc, char** argv) {
  if (argc == 1) ProfileOneTarget();
  if (argc == 2) ProfileWithoutHost(argv[1]);
  if (argc == 3) ReadProfile(argv[2]);
}
