#include "recording/record/live_table.h"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <list>
#include <system_error>
#include <vector>

#include "recording/record/bottom_panel.h"
#include "recording/summary/live_figures.h"

namespace pipecheck::recording {
namespace {

constexpr std::size_t kMostFollowed = 3;
constexpr std::size_t kPanelHeight = 10;
constexpr std::chrono::milliseconds kRefreshInterval(500);
constexpr int kNiceness = 10;

struct FollowedFile {
  explicit FollowedFile(const std::string& path) : file(path, std::ios::binary) {}

  // False if it has not grown.
  bool ReadMore(Bytes& buffer) {
    file.clear();
    const auto size = static_cast<std::size_t>(
        file.read(reinterpret_cast<char*>(buffer.data()), std::ssize(buffer)).gcount());
    if (size > 0) figures.Feed(ByteView(buffer).first(size));
    return size > 0;
  }

  std::ifstream file;
  recording::LiveFigures figures;
};

}  // namespace

void LiveTable::Follow(const std::string& path) {
  if (path.empty() || !BottomPanel::IsPossible()) return;
  const std::lock_guard lock(mutex_);
  new_paths_.push_back(path);
  if (new_paths_.size() > kMostFollowed) new_paths_.pop_front();
  try {
    if (!thread_.joinable())
      thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  } catch (const std::system_error&) {
    // The recording goes on without a table.
  }
}

void LiveTable::Run(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), kNiceness);
  BottomPanel panel(kPanelHeight);
  std::list<FollowedFile> files;
  Bytes buffer(std::size_t{64} << 10);
  const auto began = std::chrono::steady_clock::now();
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    for (; !new_paths_.empty(); new_paths_.pop_front()) files.emplace_back(new_paths_.front());
    lock.unlock();
    while (files.size() > kMostFollowed) files.pop_front();

    const auto next = std::chrono::steady_clock::now() + kRefreshInterval;
    bool behind = true;
    while (behind && !stop.stop_requested() && std::chrono::steady_clock::now() < next) {
      behind = false;
      for (FollowedFile& each : files) behind |= each.ReadMore(buffer);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    std::vector<recording::LiveTarget> targets;
    for (FollowedFile& each : files) targets.push_back(each.figures.Take(elapsed.count()));
    panel.Draw(recording::LiveLines(targets, elapsed.count(), kPanelHeight));
    lock.lock();
    stopped_.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace pipecheck::recording
