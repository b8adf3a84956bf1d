#include "reference/target/capture_thread.h"

#include "reference/target/settings.h"

namespace pipecheck::target {

void CaptureThread::Start() {
  if (running_.exchange(true)) return;
  try {
    thread_ = std::thread(&CaptureThread::Run, this);
  } catch (...) {
    running_ = false;
    throw;
  }
}

void CaptureThread::Stop() {
  if (!running_.exchange(false)) return;
  Wake();
  thread_.join();
}

void CaptureThread::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  work_.notify_one();
}

void CaptureThread::Run() {
  while (running_) {
    const std::optional<TimePoint> deadline = step_();
    std::unique_lock lock(mutex_);
    work_.wait_for(lock, deadline ? *deadline - clock_.Now() : kNever, [&] { return woken_; });
    woken_ = false;
  }
  step_();
}

}  // namespace pipecheck::target
