#include "reference/target/outbox.h"

#include <algorithm>

#include "reference/wire/encoder.h"
#include "reference/wire/pairs.h"

namespace pipecheck::target {
namespace {

using wire::kPairSize;

}  // namespace

void Outbox::Add(const Packet& packet) { AddPackets(Encoder(order_).Encode(packet)); }

void Outbox::Add(const Outbox& other) { AddPackets(other.bytes()); }

void Outbox::AddMessages(ByteView messages) {
  if (messages.empty()) return;
  Reserve(kHeaderSize + messages.size());
  StartPacketUnlessFits(messages.size());
  std::copy(messages.begin(), messages.end(), &storage_[size_]);
  CloseMessages(messages.size());
}

std::span<std::uint8_t> Outbox::OpenMessages(std::size_t size) {
  Reserve(std::max(kHeaderSize + size, timeline_packet_size_));
  StartPacketUnlessFits(size);
  return {&storage_[size_], std::max(size, timeline_packet_size_ - (size_ - *open_packet_))};
}

void Outbox::CloseMessages(std::size_t size) {
  size_ += size;
  StoreHeader(&storage_[*open_packet_], PacketType::kTimelineMessages,
              static_cast<std::uint32_t>(size_ - *open_packet_ - kHeaderSize), order_);
}

void Outbox::StartPacketUnlessFits(std::size_t size) {
  if (open_packet_ && size_ - *open_packet_ + size <= timeline_packet_size_) return;
  open_packet_ = size_;
  size_ += kHeaderSize;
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

void Outbox::Reserve(std::size_t more) {
  if (size_ + more > storage_.size()) storage_.resize(size_ + more);
}

std::uint8_t* Outbox::Extend(std::size_t size) {
  Reserve(size);
  size_ += size;
  return storage_.data() + size_ - size;
}

void Outbox::AddPackets(ByteView packets) {
  std::copy(packets.begin(), packets.end(), Extend(packets.size()));
  open_packet_.reset();
}

}  // namespace pipecheck::target
