#include "reference/target/outbox.h"

#include <algorithm>

#include "pipecheck/wire/encoder.h"
#include "reference/wire/pairs.h"

namespace pipecheck::target {
namespace {

using wire::kPairSize;

// glibc may copy more than this with `rep movsb`, which valgrind counts once for each byte.
constexpr std::size_t kCopySize = 2048;

}  // namespace

void Outbox::Add(const Packet& packet) { AddPackets(Encoder(order_).Encode(packet)); }

void Outbox::Add(const Outbox& other) { AddPackets(other.bytes()); }

void Outbox::AddMessages(ByteView messages) {
  if (messages.empty()) return;
  if (!open_packet_ || size_ - *open_packet_ + messages.size() > timeline_packet_size_) {
    open_packet_ = size_;
    Extend(kHeaderSize);
  }
  const std::size_t start = *open_packet_;
  std::uint8_t* const to = Extend(messages.size());
  for (std::size_t at = 0; at < messages.size(); at += kCopySize) {
    std::copy_n(&messages[at], std::min(kCopySize, messages.size() - at), to + at);
  }
  StoreHeader(&storage_[start], PacketType::kTimelineMessages,
              static_cast<std::uint32_t>(size_ - start - kHeaderSize), order_);
}

void Outbox::AddCapture(PacketType type, std::span<const std::uint64_t> head,
                        std::span<const CounterValue> values) {
  const std::size_t most = (kMaxCaptureSize - kHeaderSize - head.size_bytes()) / kPairSize;
  while (!values.empty()) {
    const auto part = values.first(std::min(most, values.size()));
    values = values.subspan(part.size());

    const auto body_size = static_cast<std::uint32_t>(head.size_bytes() + part.size() * kPairSize);
    std::uint8_t* to = StoreHeader(Extend(kHeaderSize + body_size), type, body_size, order_);
    for (const std::uint64_t word : head) to = Store(to, word, order_);
    wire::StorePairs(to, part, order_);
    open_packet_.reset();
  }
}

void Outbox::Clear() {
  size_ = 0;
  open_packet_.reset();
}

std::uint8_t* Outbox::Extend(std::size_t size) {
  size_ += size;
  if (size_ > storage_.size()) storage_.resize(size_);
  return storage_.data() + size_ - size;
}

void Outbox::AddPackets(ByteView packets) {
  std::copy(packets.begin(), packets.end(), Extend(packets.size()));
  open_packet_.reset();
}

}  // namespace pipecheck::target
