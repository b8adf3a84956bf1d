#include "reference/programs/host/summary.h"

#include <cstddef>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipecheck/host/host_session.h"
#include "pipecheck/host/timeline_model.h"
#include "reference/programs/host/output.h"
#include "reference/trace/text.h"

namespace pipecheck::host_program {
namespace {

// About 30 MB, so that a target which stays for days does not fill the memory.
constexpr std::size_t kSummarisedMessages = 1'000'000;

class Summary final : public PacketHandler {
 public:
  void OnPacket(const Delivery& delivery, HostSession& /*session*/) override {
    delivery.Visit(model_);
  }

  void OnEnd(HostSession& session) override {
    const auto say = [&](const std::string& text) {
      PrintLine(fmt::format("[{}] {}", session.id(), trace::Printable(text)));
    };
    for (const ModelEntity& network : model_.EntitiesOfType("network")) {
      std::vector<std::string_view> layers;
      for (const ModelEntity& child : network.children()) {
        if (child.type() == "layer") layers.push_back(child.name());
      }
      say(fmt::format("a network with the layers {}", fmt::join(layers, ", ")));
    }
    if (model_.event_count() == 0) return;
    say(fmt::format("inferences completed: {}, events: {}, GUIDs never declared: {}{}",
                    model_.completed_inferences(), model_.event_count(), model_.Unresolved().size(),
                    model_.ignored_messages() > 0 ? " (in the first million messages)" : ""));
  }

 private:
  TimelineModel model_{kSummarisedMessages};
};

}  // namespace

std::shared_ptr<PacketHandler> MakeSummary() { return std::make_shared<Summary>(); }

}  // namespace pipecheck::host_program
