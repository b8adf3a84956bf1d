// A packet handler that builds a TimelineModel, for other threads to wait on and query.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "pipecheck/host/packet_handler.h"
#include "pipecheck/host/timeline_model.h"

namespace pipecheck {

// GUIDs mean something only within one target, so each session needs its own collector.
class TimelineCollector final : public PacketHandler {
 public:
  explicit TimelineCollector(std::size_t max_messages = TimelineModel::kMostMessages);
  ~TimelineCollector() override;

  // Waits until that many inferences are complete in all. False on a timeout, or as soon as the
  // session has ended short of them.
  bool AwaitInferences(std::size_t count, Duration timeout) const;

  // The session waits while `read` runs. Use no ModelEntity outside it while the session lasts.
  void Read(const std::function<void(const TimelineModel& model)>& read) const;

  void OnPacket(const Delivery& delivery, HostSession& session) override;
  void OnEnd(HostSession& session) override;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace pipecheck
