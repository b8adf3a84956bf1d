// Whole packets that wait to be sent, oldest first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "pipecheck/target/options.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::target {

// A longer capture is spread over several packets with the same timestamp.
inline constexpr std::size_t kMaxCaptureSize = 4096;

// It keeps its memory when cleared, so in steady use it neither allocates nor zeroes. If it
// throws std::bad_alloc, it still holds whole packets.
class Outbox {
 public:
  explicit Outbox(const ProfilerOptions& options)
      : order_(options.order), timeline_packet_size_(options.buffer_size) {}

  void Add(const Packet& packet);
  void Add(const Outbox& other);

  // Whole timeline messages. They join the last packet if it is a timeline packet with room.
  void AddMessages(ByteView messages);
  // The same in place: room for at least `size` bytes, and how many of them were written.
  std::span<std::uint8_t> OpenMessages(std::size_t size);
  void CloseMessages(std::size_t size);

  // `head` is the timestamp and, for a job, the object id. No values make no packet.
  void AddCapture(PacketType type, std::span<const std::uint64_t> head,
                  std::span<const CounterValue> values);

  // After this, that many bytes can be added without an allocation.
  void Reserve(std::size_t more);

  ByteView bytes() const { return {storage_.data(), size_}; }
  std::size_t size() const { return size_; }
  void Clear();

 private:
  std::uint8_t* Extend(std::size_t size);
  void StartPacketUnlessFits(std::size_t size);
  void AddPackets(ByteView packets);

  ByteOrder order_;
  std::size_t timeline_packet_size_;
  Bytes storage_;
  std::size_t size_ = 0;
  std::optional<std::size_t> open_packet_;  // Where the last packet starts, if messages can join.
};

}  // namespace pipecheck::target
