#include "conformance/runner/held_connection.h"

#include <array>
#include <utility>

#include "conformance/runner/take_bytes.h"
#include "pipecheck/wire/packet_type.h"

namespace pipecheck::conformance {

class HeldConnection::Loan final : public Connection {
 public:
  explicit Loan(std::shared_ptr<State> state) : state_(std::move(state)) {}

  bool IsOpen() const override { return state_->socket->IsOpen(); }
  void Close() override { state_->socket->Close(); }
  std::optional<bool> PeerHasRead() const override { return state_->socket->PeerHasRead(); }

  IoResult Write(ByteView bytes, Duration timeout) override {
    return state_->socket->Write(bytes, timeout);
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    if (!state_->ahead.empty()) return TakeBytes(state_->ahead, buffer);
    return state_->socket->Read(buffer, timeout);
  }

 private:
  std::shared_ptr<State> state_;
};

HeldConnection::HeldConnection(std::unique_ptr<SocketConnection> socket)
    : state_(std::make_shared<State>(State{std::move(socket)})) {}

bool HeldConnection::LookAhead() {
  constexpr std::size_t kMostAhead = std::size_t{1} << 20;
  std::array<std::uint8_t, 16384> buffer;
  while (state_->ahead.size() < kMostAhead) {
    const IoResult result = state_->socket->Read(buffer, {});
    if (result.status != IoStatus::kOk) return result.status == IoStatus::kTimeout;
    state_->ahead.insert(state_->ahead.end(), buffer.begin(), buffer.begin() + result.size);
  }
  return true;
}

bool HeldConnection::Drain() {
  state_->ahead.clear();
  return LookAhead();
}

std::optional<Bytes> HeldConnection::DeclaredPid() const {
  constexpr std::size_t kOffset = kHeaderSize + 12;  // After magic, version and maximum length.
  const Bytes& ahead = state_->ahead;
  if (ahead.size() < kOffset + 4) return std::nullopt;
  return Bytes(ahead.begin() + kOffset, ahead.begin() + kOffset + 4);
}

std::unique_ptr<Connection> HeldConnection::Lend() const { return std::make_unique<Loan>(state_); }

}  // namespace pipecheck::conformance
