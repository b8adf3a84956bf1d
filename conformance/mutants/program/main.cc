// pipecheck-mutant: runs one test peer as a real program, on real sockets and in real time.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <iostream>

#include "conformance/mutants/test_peers.h"
#include "pipecheck/transport/socket.h"
#include "process/pipe.h"

namespace pipecheck::conformance::mutants {
namespace {

transport::Descriptor NonBlocking(int descriptor) {
  fcntl(descriptor, F_SETFL, O_NONBLOCK);
  return transport::Descriptor(descriptor);
}

volatile std::sig_atomic_t terminated = 0;

class RealWorld final : public World {
 public:
  RealWorld(Side side, bool adapter) {
    if (side == Side::kHost) listener_.emplace(endpoint_);
    if (adapter) streams_.emplace(NonBlocking(STDIN_FILENO), NonBlocking(STDOUT_FILENO));
  }

  TimePoint Now() const override { return SystemClock().Now(); }
  Duration RawNow() const override {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  }
  std::unique_ptr<Connection> Meet() override {
    if (!listener_) return Connect(endpoint_, 1s);
    out_of_descriptors_ = transport::Descriptor(dup(STDERR_FILENO)).get() < 0;
    return out_of_descriptors_ ? nullptr : listener_->Accept({});
  }
  Connection* adapter() override { return streams_ ? &*streams_ : nullptr; }
  void Allocate(std::size_t bytes) override {
    Bytes& block = memory_.emplace_back();
    bytes < kUntouched ? block.resize(bytes) : block.reserve(bytes);
  }
  void LeakDescriptor() override { descriptors_.emplace_back(dup(STDERR_FILENO)); }
  void Spin() override { spins = true; }
  // It has to look now and then whether it may go on, but far less often than it works.
  void Block() override { SystemClock().SleepFor(200ms); }
  bool OutOfDescriptors() const override { return out_of_descriptors_; }
  bool ToldToEnd() const override { return terminated != 0 || (streams_ && !streams_->IsOpen()); }

  bool spins = false;

 private:
  bool out_of_descriptors_ = false;
  Endpoint endpoint_ = Endpoint::FromEnvironment();
  std::optional<Listener> listener_;
  std::optional<process::PipeConnection> streams_;
  std::vector<Bytes> memory_;
  std::vector<transport::Descriptor> descriptors_;
};

void List() {
  for (const TestPeer& test_peer : AllTestPeers()) {
    std::cout << test_peer.name << (test_peer.side() == Side::kTarget ? " target" : " host");
    for (const Rule* rule : test_peer.breaks) std::cout << ' ' << rule->id;
    std::cout << '\n';
  }
}

void Run(const TestPeer& test_peer, bool adapter) {
  RealWorld world(test_peer.side(), adapter);
  const std::unique_ptr<Peer> peer = test_peer.Make(world);
  try {
    std::signal(SIGTERM, [](int) { terminated = 1; });
    for (;;) {
      const TimePoint next = world.Now() + 1ms;
      world.spins = false;
      peer->Step();
      // A turn takes as long either way, as it does in fake time.
      while (world.Now() < next) {
        if (!world.spins) SystemClock().SleepUntil(next);
      }
    }
  } catch (const Crash&) {
    std::abort();
  } catch (const Exit&) {
    return;
  }
}

}  // namespace
}  // namespace pipecheck::conformance::mutants

int main(int argc, char** argv) {
  using namespace pipecheck::conformance::mutants;
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  const std::string_view name = arguments.empty() ? "" : arguments.front();
  const auto test_peer = std::ranges::find(AllTestPeers(), name, &TestPeer::name);
  const bool adapter = arguments.size() == 2 && arguments.back() == "--adapter";
  if (name == "--list") {
    List();
  } else if (test_peer != AllTestPeers().end() && (arguments.size() == 1 || adapter)) {
    Run(*test_peer, adapter);
  } else {
    std::cerr
        << "Usage: pipecheck-mutant NAME [--adapter]\n"
           "       pipecheck-mutant --list    (each name, its side and the rules it breaks)\n";
    return 2;
  }
}
