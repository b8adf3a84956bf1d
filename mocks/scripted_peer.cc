#include "pipecheck/mocks/scripted_peer.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "pipecheck/mocks/printers.h"
#include "pipecheck/wire/framer.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::mocks {

struct ScriptedPeer::State {
  std::unique_ptr<Connection> connection;
  Duration timeout;
  Clock& clock;
  Framer framer;
  Decoder decoder;
  Encoder encoder;
  Bytes buffer = Bytes(std::size_t{64} << 10);
  std::vector<Packet> received{};
  Defects defects{};
  bool ended = false;

  Duration Left(TimePoint start, Duration allowed) const {
    if (allowed == Duration::max()) return allowed;
    return std::max(allowed - (clock.Now() - start), Duration::zero());
  }

  [[noreturn]] void Fail(const std::string& what) const {
    constexpr std::size_t kShown = 5;
    std::ostringstream text;
    text << (ended ? "The connection ended" : "Timed out") << " while " << what << ". Received "
         << received.size() << " packets" << (received.empty() ? "." : ", ending with:");
    for (const Packet& packet : std::span(received).last(std::min(kShown, received.size()))) {
      PrintTo(packet, &(text << "\n  "));
    }
    if (!defects.empty()) PrintTo(defects.back(), &(text << "\nLast defect: "));
    throw ScriptError(text.str());
  }
};

ScriptedPeer::ScriptedPeer(std::unique_ptr<Connection> connection, Side side, ByteOrder order,
                           const ScriptOptions& options)
    : state_(std::make_unique<State>(
          State{.connection = std::move(connection),
                .timeout = options.timeout,
                .clock = options.clock != nullptr ? *options.clock : SystemClock(),
                .framer = side == Side::kHost ? Framer() : Framer(order),
                .decoder = Decoder(side == Side::kHost ? Side::kTarget : Side::kHost),
                .encoder = Encoder(order)})) {}

ScriptedPeer::ScriptedPeer(ScriptedPeer&&) noexcept = default;
ScriptedPeer& ScriptedPeer::operator=(ScriptedPeer&&) noexcept = default;
ScriptedPeer::~ScriptedPeer() = default;

void ScriptedPeer::Send(const Packet& packet) { SendBytes(Encode(packet)); }

void ScriptedPeer::SendBytes(ByteView bytes) {
  while (!bytes.empty()) {
    const IoResult result = state_->connection->Write(bytes, state_->timeout);
    if (result.status == IoStatus::kClosed) state_->ended = true;
    if (result.status != IoStatus::kOk) state_->Fail("sending");
    bytes = bytes.subspan(result.size);
  }
}

Bytes ScriptedPeer::Encode(const Packet& packet) { return state_->encoder.Encode(packet); }

std::optional<Packet> ScriptedPeer::Receive(Duration timeout) {
  State& state = *state_;
  const TimePoint start = state.clock.Now();
  while (true) {
    if (const auto frame = state.framer.Next()) {
      if (frame->order != state.encoder.order()) state.encoder = Encoder(frame->order);
      return state.received.emplace_back(state.decoder.Decode(*frame, state.defects));
    }
    if (const auto& refusal = state.framer.refusal()) {
      throw ScriptError("Framing is lost: " + refusal->actual);
    }
    const IoResult result = state.connection->Read(state.buffer, state.Left(start, timeout));
    if (result.status == IoStatus::kClosed && !std::exchange(state.ended, true)) {
      if (auto cut = state.framer.Unfinished()) state.defects.push_back(std::move(*cut));
    }
    if (result.status != IoStatus::kOk) return std::nullopt;
    state.framer.Feed(ByteView(state.buffer).first(result.size));
  }
}

Packet ScriptedPeer::AwaitPacket(const std::function<bool(const Packet&)>& wanted,
                                 const std::string& what) {
  const TimePoint start = state_->clock.Now();
  while (auto packet = Receive(state_->Left(start, state_->timeout))) {
    if (wanted(*packet)) return std::move(*packet);
    if (state_->clock.Now() - start > state_->timeout) break;
  }
  state_->Fail("awaiting " + what);
}

void ScriptedPeer::AwaitHangUp() {
  try {
    AwaitPacket([](const Packet& /*packet*/) { return false; }, "a hang-up");
  } catch (const ScriptError&) {
    if (!state_->ended) throw;
  }
}

const std::vector<Packet>& ScriptedPeer::received() const { return state_->received; }

const Defects& ScriptedPeer::defects() const { return state_->defects; }

Connection& ScriptedPeer::connection() { return *state_->connection; }

ScriptedHost::ScriptedHost(std::unique_ptr<Connection> connection, const ScriptOptions& options)
    : ScriptedPeer(std::move(connection), Side::kHost, kNativeOrder, options) {}

CounterDirectory ScriptedHost::Handshake() {
  Await<Metadata>();
  Send(Acknowledgement{});
  return Await<CounterDirectory>();
}

ScriptedTarget::ScriptedTarget(std::unique_ptr<Connection> connection, ByteOrder order,
                               const ScriptOptions& options)
    : ScriptedPeer(std::move(connection), Side::kTarget, order, options) {}

void ScriptedTarget::Handshake(const CounterDirectory& directory) {
  Send(Metadata{
      .pid = 1, .info = "scripted target", .process_name = "test", .versions = FullVersionTable()});
  Await<Acknowledgement>();
  Send(directory);
}

}  // namespace pipecheck::mocks
