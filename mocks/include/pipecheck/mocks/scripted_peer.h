// A host or a target that a test plays step by step, on the test's own thread.
//
//   ScriptedHost host(std::move(pair.host));
//   const CounterDirectory directory = host.Handshake();
//   host.Send(PeriodicSelection{.period = 10ms, .uids = directory.Uids()});
//   EXPECT_THAT(host.Await<PeriodicCapture>(), HasValue(0, 42));
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::mocks {

// A step could not be done. The message shows the last packets received, and GoogleTest prints it.
class ScriptError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ScriptOptions {
  Duration timeout = std::chrono::seconds(10);  // For each step.
  Clock* clock = nullptr;                       // Null means SystemClock().
};

class ScriptedPeer {
 public:
  ScriptedPeer(ScriptedPeer&&) noexcept;
  ScriptedPeer& operator=(ScriptedPeer&&) noexcept;
  ~ScriptedPeer();

  // Each writes all of it, valid or not, or throws.
  void Send(const Packet& packet);
  void SendBytes(ByteView bytes);
  // What Send would write.
  Bytes Encode(const Packet& packet);

  // The next packet. Nothing on a timeout, or once the other side has hung up.
  std::optional<Packet> Receive(Duration timeout);

  // Skips to the next packet that `wanted` accepts, or throws with `what` in the message.
  Packet AwaitPacket(const std::function<bool(const Packet&)>& wanted, const std::string& what);
  // Skips to the next packet of a type, or throws.
  template <typename T>
  T Await() {
    return std::get<T>(
        AwaitPacket([](const Packet& packet) { return std::holds_alternative<T>(packet); },
                    NameOf(TypeOf(T{}))));
  }
  // Skips to the end of the stream, or throws.
  void AwaitHangUp();

  // All packets so far, the skipped ones too, and what was wrong with their bytes.
  const std::vector<Packet>& received() const;
  const Defects& defects() const;

  Connection& connection();

 protected:
  ScriptedPeer(std::unique_ptr<Connection> connection, Side side, ByteOrder order,
               const ScriptOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// It answers in the byte order of the metadata that it has received.
class ScriptedHost : public ScriptedPeer {
 public:
  explicit ScriptedHost(std::unique_ptr<Connection> connection, const ScriptOptions& options = {});

  // Awaits the metadata, acknowledges it, and awaits the directory.
  CounterDirectory Handshake();
};

class ScriptedTarget : public ScriptedPeer {
 public:
  explicit ScriptedTarget(std::unique_ptr<Connection> connection, ByteOrder order = kNativeOrder,
                          const ScriptOptions& options = {});

  // Sends metadata that lists every packet type, awaits the acknowledgement, and sends the
  // directory.
  void Handshake(const CounterDirectory& directory = {});
};

}  // namespace pipecheck::mocks
