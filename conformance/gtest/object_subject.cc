#include "conformance/gtest/object_subject.h"

#include <sys/socket.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include "pipecheck/mocks/memory_pair.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::gtest {
namespace {

// The case's handle on an end that the subject has to be able to close.
class SharedEnd final : public Connection {
 public:
  explicit SharedEnd(std::shared_ptr<Connection> end) : end_(std::move(end)) {}

  bool IsOpen() const override { return end_->IsOpen(); }
  void Close() override { end_->Close(); }
  IoResult Write(ByteView bytes, Duration timeout) override { return end_->Write(bytes, timeout); }
  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    return end_->Read(buffer, timeout);
  }
  std::optional<bool> PeerHasRead() const override { return end_->PeerHasRead(); }

 private:
  std::shared_ptr<Connection> end_;
};

// Our end as a connection, and the implementation's as a descriptor.
std::pair<std::shared_ptr<Connection>, int> MakeSocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return {nullptr, -1};
  return {transport::AdoptSocket(transport::Descriptor(ends[0]), AF_UNIX), ends[1]};
}

// Its type tells the subject to call `serve` instead.
struct SocketServer {
  void operator()(std::unique_ptr<Connection> /*connection*/) const {
    throw std::logic_error("Return the result of ServeSockets as it is.");
  }

  std::function<void(int)> serve;
};

}  // namespace

Serve ServeSockets(std::function<void(int)> serve) { return SocketServer{std::move(serve)}; }

// Connections that a target has made and the case has not taken yet.
struct ObjectSubject::Lobby {
  std::unique_ptr<Connection> Enter() {
    const std::lock_guard lock(mutex);
    if (closed) return nullptr;
    mocks::MemoryPair pair = mocks::MakeMemoryPair();
    waiting.push_back(std::move(pair.host));
    entered.notify_one();
    return std::move(pair.target);
  }

  int EnterBySocket() {
    const std::lock_guard lock(mutex);
    if (closed) return -1;
    auto [ours, theirs] = MakeSocketPair();
    if (ours) waiting.push_back(std::move(ours));
    entered.notify_one();
    return theirs;
  }

  std::mutex mutex;
  std::condition_variable entered;
  std::deque<std::shared_ptr<Connection>> waiting;
  bool closed = false;
};

std::unique_ptr<Connection> ObjectSubject::Start() {
  Stop();
  lobby_ = std::make_shared<Lobby>();
  mocks::MemoryPair streams = has_adapter_ ? mocks::MakeMemoryPair() : mocks::MemoryPair{};
  adapter_ = std::move(streams.host);
  if (const auto* make_target = std::get_if<TargetFactory>(&factory_)) {
    target_ =
        (*make_target)({[lobby = lobby_] { return lobby->Enter(); }, std::move(streams.target),
                        [lobby = lobby_] { return lobby->EnterBySocket(); }});
  } else {
    serve_ = std::get<HostFactory>(factory_)({std::move(streams.target)});
    if (!serve_) throw process::NoVerdict("The factory gave no function that serves a target.");
  }
  if (auto connection = Connect(startup_timeout_)) return connection;
  throw process::NoVerdict("The target never called TargetSetup::connect.");
}

std::unique_ptr<Connection> ObjectSubject::Connect(Duration timeout) {
  if (const auto* const server = serve_.target<SocketServer>()) {
    auto [ours, theirs] = MakeSocketPair();
    if (!ours) return nullptr;
    server->serve(theirs);
    // Thousands of targets come and go, and a closed socket is freed with its last owner.
    std::erase_if(ends_, [](const auto& end) { return end.use_count() == 1 && !end->IsOpen(); });
    ends_.push_back(std::move(ours));
  } else if (serve_) {
    mocks::MemoryPair pair = mocks::MakeMemoryPair();
    ends_.push_back(std::move(pair.target));
    serve_(std::move(pair.host));
  } else {
    std::unique_lock lock(lobby_->mutex);
    const auto any = [&] { return !lobby_->waiting.empty(); };
    if (!lobby_->entered.wait_for(lock, timeout, any)) return nullptr;
    ends_.push_back(std::move(lobby_->waiting.front()));
    lobby_->waiting.pop_front();
  }
  return std::make_unique<SharedEnd>(ends_.back());
}

void ObjectSubject::Stop() {
  if (!lobby_) return;
  {
    const std::lock_guard lock(lobby_->mutex);
    lobby_->closed = true;
    ends_.insert(ends_.end(), lobby_->waiting.begin(), lobby_->waiting.end());
  }
  if (adapter_) adapter_->Close();
  // A hang-up is a case of its own, so it comes first only for a destructor that waits for one.
  std::promise<void> destroyed;
  std::thread closer([&, done = destroyed.get_future()] {
    done.wait_for(std::chrono::milliseconds(500));
    for (const auto& end : ends_) end->Close();
  });
  target_.reset();
  serve_ = nullptr;
  destroyed.set_value();
  closer.join();
  ends_.clear();
  lobby_.reset();
}

}  // namespace pipecheck::gtest
