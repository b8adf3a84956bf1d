#include "pipecheck/host/timeline_collector.h"

#include <condition_variable>
#include <mutex>

#include "reference/host/await.h"

namespace pipecheck {

struct TimelineCollector::Data {
  explicit Data(std::size_t max_messages) : model(max_messages) {}

  std::mutex mutex;
  std::condition_variable changed;
  TimelineModel model;
  bool ended = false;
};

TimelineCollector::TimelineCollector(std::size_t max_messages)
    : data_(std::make_unique<Data>(max_messages)) {}

TimelineCollector::~TimelineCollector() = default;

bool TimelineCollector::AwaitInferences(std::size_t count, Duration timeout) const {
  const auto enough = [&] { return data_->model.completed_inferences() >= count; };
  std::unique_lock lock(data_->mutex);
  hosting::Await(data_->changed, lock, timeout, [&] { return data_->ended || enough(); });
  return enough();
}

void TimelineCollector::Read(const std::function<void(const TimelineModel&)>& read) const {
  const std::lock_guard lock(data_->mutex);
  read(data_->model);
}

void TimelineCollector::OnPacket(const Delivery& delivery, HostSession& /*session*/) {
  const std::lock_guard lock(data_->mutex);
  const std::size_t before = data_->model.completed_inferences();
  delivery.Visit(data_->model);
  if (data_->model.completed_inferences() != before) data_->changed.notify_all();
}

void TimelineCollector::OnEnd(HostSession& /*session*/) {
  const std::lock_guard lock(data_->mutex);
  data_->ended = true;
  data_->changed.notify_all();
}

}  // namespace pipecheck
