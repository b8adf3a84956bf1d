#include "recording/preload/relay_thread.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "recording/preload/pool.h"
#include "recording/preload/status_row.h"
#include "recording/relay/relay.h"
#include "reference/target/dialer.h"
#include "reference/target/quiet_thread.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck::preload {
namespace {

using namespace std::chrono_literals;

constexpr Duration kCommandInterval = 10ms;  // The longest that a host's command waits.
constexpr Duration kWaitForRoom = 1ms;       // Meanwhile Arm NN's packets wait in their socket.
// At exit, a runtime that still exists has sent all once its timeline has been quiet for so long.
constexpr Duration kQuietAtExit = 50ms;
constexpr Duration kLongestInputAtExit = 1s;
constexpr Duration kPatienceWithHost = 10s;  // At the end, for a host that takes nothing.

std::atomic<bool> exiting = false;
std::atomic<int> unflushed_relays = 0;

class RelayThread {
 public:
  RelayThread(transport::Descriptor armnn, Status& status)
      : armnn_(transport::AdoptSocket(std::move(armnn), AF_UNIX, /*guarded=*/true)),
        status_(status) {
    Dial();
    ++unflushed_relays;
  }
  ~RelayThread() { NoteFlushed(); }
  RelayThread(const RelayThread&) = delete;
  RelayThread& operator=(const RelayThread&) = delete;

  void Run() {
    while (armnn_->IsOpen() || !IsDoneWithHost()) {
      try {
        Turn();
      } catch (const std::bad_alloc&) {
        // A packet is half taken, so nothing after it can be understood.
        status_.Set(Fact::kDropping);
        return Abandon();
      }
    }
    if (relay_.backlog() > 0) SayGivenUp();
  }

 private:
  void Turn() {
    now_ = SystemClock().Now();
    if (!host_ && now_ >= next_dial_) Dial();
    if (!ending_since_ && (exiting || !armnn_->IsOpen())) ending_since_ = progress_at_ = now_;

    const bool takes_input = armnn_->IsOpen() && (flushed_ || !IsInputOver());
    const bool owes = !relay_.output().empty();
    bool received = false;
    if (takes_input) {
      received = ReadArmnn(owes ? Duration{} : kCommandInterval);
    } else if (!owes) {
      SystemClock().SleepFor(kWaitForRoom);
    }
    if (host_) ServeHost(owes && !received ? kWaitForRoom : Duration{});
    WriteCommands();

    status_.Set(Fact::kBehind, relay_.backlog() > 0);
    status_.Set(Fact::kDropping, relay_.dropping());
    if (flushed_ || !armnn_->IsOpen() || !IsInputOver() || !IsDoneWithHost()) return;
    if (relay_.backlog() > 0) SayGivenUp();
    NoteFlushed();  // The program may still destroy its runtime, so the relay goes on.
  }

  void Dial() {
    next_dial_ = now_ + options_.retry_interval;
    try {
      host_ = dial_();
    } catch (const target::RefusedHost& refusal) {
      if (last_refusal_ != refusal.what()) Say(refusal.what());
      last_refusal_ = refusal.what();
      next_dial_ = now_ + target::kPauseAfterRefusal;
    } catch (const std::system_error&) {
      // As if no host were there.
    }
    if (host_) relay_.Connect();
  }

  bool ReadArmnn(Duration timeout) {
    const std::size_t size = armnn_->Read(buffer_, timeout).size;
    const std::uint64_t before = relay_.timeline_packets();
    relay_.FromArmnn(ByteView(buffer_).first(size));
    if (relay_.timeline_packets() != before) timeline_at_ = SystemClock().Now();
    return size > 0;
  }

  void ServeHost(Duration timeout) {
    relay_.FromHost(ByteView(buffer_).first(host_->Read(buffer_, {}).size));
    IoResult written;
    while (written.status == IoStatus::kOk && !relay_.output().empty()) {
      written = host_->Write(relay_.output(), std::exchange(timeout, {}));
      relay_.Consume(written.size);
      if (written.size > 0) progress_at_ = now_;
    }
    if (!host_->IsOpen() || written.status == IoStatus::kClosed || !relay_.connected()) HangUp();
  }

  void WriteCommands() {
    const Bytes commands = relay_.TakeCommands();
    unsent_commands_.insert(unsent_commands_.end(), commands.begin(), commands.end());
    if (unsent_commands_.empty()) return;
    const std::size_t written = armnn_->Write(unsent_commands_, {}).size;
    unsent_commands_.erase(unsent_commands_.begin(),
                           unsent_commands_.begin() + static_cast<std::ptrdiff_t>(written));
    if (unsent_commands_.size() > kMaxBodySize) HangUp();
  }

  void HangUp() {
    relay_.Disconnect();
    host_.reset();
    next_dial_ = now_ + options_.retry_interval;
  }

  // Arm NN must never see its connection end.
  void Abandon() {
    host_.reset();
    NoteFlushed();
    while (armnn_->Read(buffer_, Duration::max()).status != IoStatus::kClosed) {
    }
  }

  bool IsInputOver() const {
    return ending_since_ && (now_ - std::max(*ending_since_, timeline_at_) >= kQuietAtExit ||
                             now_ - *ending_since_ >= kLongestInputAtExit);
  }

  bool IsDoneWithHost() const {
    return relay_.backlog() == 0 || (ending_since_ && now_ - progress_at_ >= kPatienceWithHost);
  }

  static void SayGivenUp() {
    if (!IsWatched()) Say("The host has stopped reading, so the end of the profile is lost.");
  }

  void NoteFlushed() {
    if (!flushed_) --unflushed_relays;
    flushed_ = true;
  }

  const target::ProfilerOptions options_{};
  const target::Dialer dial_ = target::MakeDialer(options_);
  std::unique_ptr<Connection> armnn_;
  std::unique_ptr<Connection> host_;
  Status& status_;
  relay::Relay relay_{MemoryAllowance()};
  Bytes buffer_ = Bytes(std::size_t{256} << 10);
  Bytes unsent_commands_;
  std::string last_refusal_;
  TimePoint now_ = SystemClock().Now();
  TimePoint next_dial_;
  TimePoint timeline_at_;
  TimePoint progress_at_;
  std::optional<TimePoint> ending_since_;
  bool flushed_ = false;
};

}  // namespace

bool StartRelay(int socket, Status& status) try {
  static std::once_flag once;
  // A child of fork has none of these threads.
  std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { unflushed_relays = 0; }); });
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return false;
  const transport::Descriptor armnns_end(ends[0]);
  auto relay = std::make_shared<RelayThread>(transport::Descriptor(ends[1]), status);
  target::StartQuietThread([relay = std::move(relay)] { relay->Run(); }).detach();
  return dup3(armnns_end.get(), socket, O_CLOEXEC) == socket;
} catch (const std::exception& error) {
  Say(error.what());
  return false;
}

void FlushRelays() {
  exiting = true;
  while (unflushed_relays > 0) SystemClock().SleepFor(kWaitForRoom);
}

}  // namespace pipecheck::preload
