// Shows on the terminal what is being recorded. It reads the files on a thread of its own, at a low
// priority, so that it can fall behind but never holds the recording up.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

namespace pipecheck::recording {

class LiveTable {
 public:
  // Adds a target's growing file. The newest few are shown. Does nothing without a terminal.
  void Follow(const std::string& path);

 private:
  void Run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::deque<std::string> new_paths_;
  std::jthread thread_;
};

}  // namespace pipecheck::recording
