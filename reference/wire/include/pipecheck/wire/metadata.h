// Stream metadata (0/0): who the target is, its byte order, and the packets it knows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipecheck/wire/packet_type.h"

namespace pipecheck {

inline constexpr std::uint32_t kMagic = 0x45495434;

// major [31:22], minor [21:12], patch [11:0]
enum class Version : std::uint32_t {};

constexpr Version MakeVersion(std::uint32_t major, std::uint32_t minor, std::uint32_t patch) {
  return static_cast<Version>(major << 22 | minor << 12 | patch);
}
constexpr std::uint32_t MajorOf(Version v) { return static_cast<std::uint32_t>(v) >> 22; }
constexpr std::uint32_t MinorOf(Version v) { return static_cast<std::uint32_t>(v) >> 12 & 0x3ff; }
constexpr std::uint32_t PatchOf(Version v) { return static_cast<std::uint32_t>(v) & 0xfff; }

inline constexpr Version kVersion1 = MakeVersion(1, 0, 0);

struct PacketVersion {
  PacketType type{};
  Version version = kVersion1;

  bool operator==(const PacketVersion&) const = default;
};

// All 13 types at version 1.0.0.
std::vector<PacketVersion> FullVersionTable();

struct Metadata {
  std::uint32_t magic = kMagic;
  Version version = kVersion1;
  std::uint32_t max_data_length = 4096;
  std::uint32_t pid = 0;
  std::string info{};
  std::string hardware_version{};
  std::string software_version{};
  std::string process_name{};
  std::vector<PacketVersion> versions{};

  bool Lists(PacketType type) const;
  bool operator==(const Metadata&) const = default;
};

}  // namespace pipecheck
