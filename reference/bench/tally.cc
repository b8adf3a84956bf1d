#include "reference/bench/tally.h"

#include <unistd.h>

#include "reference/bench/workloads.h"

namespace pipecheck::bench {

class TallyHost::Handler final : public PacketHandler {
 public:
  explicit Handler(TallyHost& owner) : owner_(owner) {}

  void OnPacket(const Delivery& delivery, HostSession& /*session*/) override {
    delivery.Visit(counter_);
    const std::lock_guard lock(owner_.mutex_);
    Tally& tally = owner_.tally_;
    tally.messages = counter_.messages;
    tally.events = counter_.events;
    if (delivery.frame().type == PacketType::kPeriodicCapture) {
      tally.capture_times.push_back(std::get<PeriodicCapture>(delivery.packet()).timestamp);
    }
    if (owner_.awaited_ && owner_.awaited_(tally)) owner_.changed_.notify_all();
  }

 private:
  TallyHost& owner_;
  MessageCounter counter_;
};

TallyHost::TallyHost(const Endpoint& endpoint, const CaptureSettings& capture)
    : host_({.session = {.capture = capture}, .on_session = [this](HostSession& session) {
               session.AddHandler(std::make_shared<Handler>(*this));
             }}) {
  host_.Listen(endpoint);
}

Tally TallyHost::Await(const std::function<bool(const Tally&)>& done) {
  std::unique_lock lock(mutex_);
  awaited_ = done;
  const bool in_time = changed_.wait_for(lock, kPatience, [&] { return done(tally_); });
  awaited_ = nullptr;
  Require(in_time, "the host gets it all");
  return tally_;
}

Endpoint PrivateEndpoint() {
  return Endpoint::Parse("@pipecheck-bench-" + std::to_string(getpid()));
}

}  // namespace pipecheck::bench
