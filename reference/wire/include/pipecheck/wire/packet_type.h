// The packet header, two u32 words:
//
//   word 0   family [31:26] | id [25:16] | zero [15:0]      (family 1: stream id [7:0])
//   word 1   body length in bytes                           (family 1: [23:0], sequence flag [24])
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "pipecheck/wire/bytes.h"

namespace pipecheck {

inline constexpr std::size_t kHeaderSize = 8;

// The longest body that pipecheck accepts.
inline constexpr std::size_t kMaxBodySize = std::size_t{16} << 20;

// Word 0 of the header. Values not named here are unknown types.
enum class PacketType : std::uint32_t {
  kMetadata = 0x00000000,
  kAcknowledgement = 0x00010000,
  kCounterDirectory = 0x00020000,
  kDirectoryRequest = 0x00030000,
  kPeriodicSelection = 0x00040000,
  kJobSelection = 0x00050000,
  kActivateTimeline = 0x00060000,
  kDeactivateTimeline = 0x00070000,
  kPeriodicCapture = 0x0c000000,
  kPreJobCapture = 0x0c080000,
  kPostJobCapture = 0x0c090000,
  kTimelineDirectory = 0x04000000,
  kTimelineMessages = 0x04010000,
};

inline constexpr std::array kAllPacketTypes = {
    PacketType::kMetadata,         PacketType::kAcknowledgement,    PacketType::kCounterDirectory,
    PacketType::kDirectoryRequest, PacketType::kPeriodicSelection,  PacketType::kJobSelection,
    PacketType::kActivateTimeline, PacketType::kDeactivateTimeline, PacketType::kPeriodicCapture,
    PacketType::kPreJobCapture,    PacketType::kPostJobCapture,     PacketType::kTimelineDirectory,
    PacketType::kTimelineMessages};

constexpr PacketType MakePacketType(std::uint32_t family, std::uint32_t id) {
  return static_cast<PacketType>(family << 26 | id << 16);
}
constexpr std::uint32_t FamilyOf(PacketType type) { return static_cast<std::uint32_t>(type) >> 26; }
constexpr std::uint32_t IdOf(PacketType type) {
  return static_cast<std::uint32_t>(type) >> 16 & 0x3ff;
}

bool IsKnown(PacketType type);
bool IsSentBy(PacketType type, Side sender);

// "counter directory (0/2)", or "unknown packet (9/1)".
std::string NameOf(PacketType type);

inline std::uint8_t* StoreHeader(std::uint8_t* to, PacketType type, std::uint32_t body_size,
                                 ByteOrder order) {
  return Store(Store(to, static_cast<std::uint32_t>(type), order), body_size, order);
}

}  // namespace pipecheck
