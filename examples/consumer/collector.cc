// A host that waits for ten inferences of the first target, and prints how long each took.
// Usage: collector      It listens at PIPECHECK_ENDPOINT, or else at Arm's socket name.

#include <chrono>
#include <iostream>
#include <memory>

#include <pipecheck/host/host.h>
#include <pipecheck/host/timeline_collector.h>

int main() {
  auto collector = std::make_shared<pipecheck::TimelineCollector>();
  pipecheck::Host host(
      {.on_session = [&](auto& session) { session.AddHandler(collector); }, .max_sessions = 1});
  host.Listen();

  const bool complete = collector->AwaitInferences(10, std::chrono::minutes(1));
  host.Stop();
  collector->Read([](const pipecheck::TimelineModel& model) {
    for (const auto& inference : model.EntitiesOfType("inference")) {
      const auto events = inference.events();
      if (events.size() < 2) continue;
      std::cout << events.back().timestamp - events.front().timestamp << " ns\n";
    }
  });
  return complete ? 0 : 1;
}
