#include "reference/target/capture_thread.h"

#include <memory>

#include "reference/target/quiet_thread.h"
#include "reference/target/settings.h"

namespace pipecheck::target {

void CaptureThread::Start() {
  if (running_.exchange(true)) return;
  try {
    thread_ = StartQuietThread([this] { Run(); });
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

void CaptureThread::ResetInChild() {
  std::construct_at(&thread_);
  std::construct_at(&mutex_);
  std::construct_at(&work_);
  running_ = false;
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
