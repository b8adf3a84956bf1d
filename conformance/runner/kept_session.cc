#include "conformance/runner/kept_session.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "conformance/blame/target_blame.h"
#include "conformance/rules/tolerances.h"
#include "conformance/runner/take_bytes.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {

struct KeptSession::State {
  std::unique_ptr<Connection> connection;
  Side program;
  bool lent = false;

  // The rest is for a target.
  Framer framer{};
  std::optional<Metadata> metadata{};
  Bytes greeting{};
  Bytes directory{};
  std::optional<TargetBlame> commands{};
  bool has_timeline = false;
  Bytes replay{};
  std::size_t unsent = 0;  // Of the acknowledgement, which the target has had already.

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) {
    const IoResult result = connection->Read(buffer, timeout);
    if (program == Side::kHost || framer.refusal()) return result;
    framer.Feed(buffer.first(result.size));
    while (const std::optional<Frame> frame = framer.Next()) Note(*frame);
    return result;
  }

  void Note(const Frame& frame) {
    if (frame.type == PacketType::kCounterDirectory)
      directory.assign(frame.bytes.begin(), frame.bytes.end());
    has_timeline = has_timeline || FamilyOf(frame.type) == 1;
    if (frame.type != PacketType::kMetadata || metadata) return;
    Defects unwanted;
    const Packet packet = Decoder(Side::kTarget).Decode(frame, unwanted);
    if (!std::holds_alternative<Metadata>(packet)) return;
    metadata = std::get<Metadata>(packet);
    greeting.assign(frame.bytes.begin(), frame.bytes.end());
    framer.set_order(frame.order);
    commands.emplace(frame.order);
  }

  IoResult Write(ByteView bytes, Duration timeout) {
    const IoResult result = connection->Write(bytes, timeout);
    if (commands) commands->OnWrite(bytes.first(result.size));
    return result;
  }

  bool CanRest() const {
    using enum PacketType;
    if (!commands || commands->malformed() || !commands->between_packets() || directory.empty())
      return false;
    const bool timeline = has_timeline || metadata->Lists(kTimelineDirectory);
    return metadata->Lists(kDirectoryRequest) && metadata->Lists(kPeriodicSelection) &&
           (!timeline ||
            (metadata->Lists(kActivateTimeline) && metadata->Lists(kDeactivateTimeline)));
  }
};

class KeptSession::Loan final : public Connection {
 public:
  explicit Loan(std::shared_ptr<State> state) : state_(std::move(state)) {}

  bool IsOpen() const override { return state_->connection->IsOpen(); }
  std::optional<bool> PeerHasRead() const override { return state_->connection->PeerHasRead(); }
  void Close() override {
    if (state_->lent) state_->connection->Close();
  }

  IoResult Write(ByteView bytes, Duration timeout) override {
    if (state_->unsent == 0) return state_->Write(bytes, timeout);
    const std::size_t size = std::min(bytes.size(), state_->unsent);
    state_->unsent -= size;
    if (state_->unsent == 0)
      std::ranges::copy(state_->directory, std::back_inserter(state_->replay));
    return {.size = size};
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    if (!state_->replay.empty()) return TakeBytes(state_->replay, buffer);
    return state_->unsent == 0 ? state_->Read(buffer, timeout) : IoResult{IoStatus::kTimeout};
  }

 private:
  std::shared_ptr<State> state_;
};

KeptSession::KeptSession(std::unique_ptr<Connection> connection, Side program)
    : state_(std::make_shared<State>(State{std::move(connection), program})) {}

std::unique_ptr<Connection> KeptSession::Lend() {
  state_->lent = true;
  return std::make_unique<Loan>(state_);
}

void KeptSession::Keep() { state_->lent = false; }

bool KeptSession::open() const { return state_->connection->IsOpen(); }

bool KeptSession::HandOver(Clock& clock) {
  State& state = *state_;
  if (!state.CanRest()) return false;
  std::array<std::uint8_t, 16384> unwanted;
  const TimePoint give_up = clock.Now() + 2 * tolerance::kPrompt.usual;
  // The directory comes after the echoes. Each command is read alone, as the gentlest host sends
  // it.
  state.directory.clear();
  for (const Packet& command :
       std::array<Packet, 4>{PeriodicSelection{.empty = true}, JobSelection{.empty = true},
                             DeactivateTimeline{}, DirectoryRequest{}}) {
    if (!state.metadata->Lists(TypeOf(command))) continue;
    const Bytes bytes = Encoder(*state.framer.order()).Encode(command);
    if (state.Write(bytes, {}).size != bytes.size()) return false;
    while (open() && clock.Now() < give_up && !state.connection->PeerHasRead().value_or(true))
      state.Read(unwanted, 1ms);
  }
  while (open() && clock.Now() < give_up) {
    const bool silent = state.Read(unwanted, tolerance::kDrain.usual).status == IoStatus::kTimeout;
    if (!silent || state.directory.empty() || !state.framer.partial().empty()) continue;
    state.replay = state.greeting;
    state.unsent = kHeaderSize;
    return true;
  }
  return false;
}

void KeptSession::Close() {
  std::array<std::uint8_t, 65536> unwanted;
  for (Count reads = 0; reads < tolerance::kLastReads; ++reads) {
    if (state_->connection->Read(unwanted, {}).status != IoStatus::kOk) break;
  }
  state_->connection->Close();
}

}  // namespace pipecheck::conformance
