#include "pipecheck/mocks/memory_pair.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace pipecheck::mocks {
namespace {

struct EndState {
  std::deque<std::uint8_t> unread;
  bool closed = false;
  bool saw_close = false;
};

struct Channel {
  MemoryPairOptions options;
  std::mutex mutex;
  std::condition_variable changed;
  EndState target;
  EndState host;
};

class MemoryConnection final : public Connection {
 public:
  MemoryConnection(std::shared_ptr<Channel> channel, EndState& self, EndState& peer)
      : channel_(std::move(channel)), self_(self), peer_(peer) {}
  ~MemoryConnection() override { Close(); }

  bool IsOpen() const override {
    const std::lock_guard lock(channel_->mutex);
    return !self_.closed && !self_.saw_close;
  }

  void Close() override {
    const std::lock_guard lock(channel_->mutex);
    self_.closed = true;
    channel_->changed.notify_all();
  }

  IoResult Write(ByteView bytes, Duration timeout) override {
    std::unique_lock lock(channel_->mutex);
    const auto room = [&] { return channel_->options.capacity - peer_.unread.size(); };
    if (!Await(lock, timeout, [&] { return bytes.empty() || room() > 0; })) {
      return {.status = IoStatus::kTimeout};
    }
    if (self_.closed || peer_.closed) return {.status = IoStatus::kClosed};
    bytes = bytes.first(std::min(bytes.size(), room()));
    peer_.unread.insert(peer_.unread.end(), bytes.begin(), bytes.end());
    channel_->changed.notify_all();
    return {.size = bytes.size()};
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    std::unique_lock lock(channel_->mutex);
    auto& unread = self_.unread;
    if (!Await(lock, timeout, [&] { return buffer.empty() || !unread.empty(); })) {
      return {.status = IoStatus::kTimeout};
    }
    if (self_.closed || (peer_.closed && unread.empty())) {
      self_.saw_close = true;
      return {.status = IoStatus::kClosed};
    }
    const std::size_t size = std::min(buffer.size(), unread.size());
    const auto end = unread.begin() + static_cast<std::ptrdiff_t>(size);
    std::copy(unread.begin(), end, buffer.begin());
    unread.erase(unread.begin(), end);
    channel_->changed.notify_all();
    return {.size = size};
  }

  std::optional<bool> PeerHasRead() const override {
    const std::lock_guard lock(channel_->mutex);
    return peer_.unread.empty();
  }

 private:
  // Waits until `ready` holds or either end is closed. False on a timeout.
  template <typename Ready>
  bool Await(std::unique_lock<std::mutex>& lock, Duration timeout, Ready ready) {
    constexpr Duration kForEver = std::chrono::hours(24 * 365);
    const auto done = [&] { return self_.closed || peer_.closed || ready(); };
    if (done() || timeout <= Duration::zero()) return done();
    if (timeout >= kForEver) {
      channel_->changed.wait(lock, done);
    } else if (Clock* clock = channel_->options.clock) {
      lock.unlock();
      clock->SleepFor(timeout);
      lock.lock();
    } else {
      channel_->changed.wait_for(lock, timeout, done);
    }
    return done();
  }

  std::shared_ptr<Channel> channel_;
  EndState& self_;
  EndState& peer_;
};

}  // namespace

MemoryPair MakeMemoryPair(const MemoryPairOptions& options) {
  if (options.capacity == 0) throw std::invalid_argument("a memory pair's capacity must not be 0");
  const auto channel = std::make_shared<Channel>();
  channel->options = options;
  return {std::make_unique<MemoryConnection>(channel, channel->target, channel->host),
          std::make_unique<MemoryConnection>(channel, channel->host, channel->target)};
}

}  // namespace pipecheck::mocks
