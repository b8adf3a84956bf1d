// The thread that takes periodic captures.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "pipecheck/transport/clock.h"

namespace pipecheck::target {

// Start and Stop are for one thread; the rest is for any.
class CaptureThread {
 public:
  // Does what is due, and gives the next deadline if there is one.
  using Step = std::function<std::optional<TimePoint>()>;

  CaptureThread(const Clock& clock, Step step) : clock_(clock), step_(std::move(step)) {}
  ~CaptureThread() { Stop(); }

  void Start();
  // Doesn't wait for the deadline. One last step sees all that happened before the call.
  void Stop();
  bool IsRunning() const { return running_; }

  // In a child of fork: forgets the parent's thread, and what that held or waited for.
  void ResetInChild();

  // Takes a step now, whatever the deadline.
  void Wake();

 private:
  void Run();

  const Clock& clock_;
  const Step step_;
  std::thread thread_;

  std::mutex mutex_;
  std::condition_variable work_;
  std::atomic<bool> running_ = false;
  bool woken_ = false;
};

}  // namespace pipecheck::target
