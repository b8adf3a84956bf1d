// The two views of a trace: pieces of its byte streams, and records of what they mean.
//
//   file ─TraceReader─▶ pieces ─Dissector─▶ records ─ToJsonLine, TextDump─▶ text
//                          ▲                   │
//                          └─────Assembler─────┘
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "pipecheck/wire/framer.h"
#include "pipecheck/wire/packet.h"
#include "reference/wire/layout.h"

namespace pipecheck::trace {

// A trace may have this many connections open at once.
inline constexpr std::uint32_t kMaxConnections = 256;

// Some bytes of one sender. Empty bytes mean that it hung up.
struct Piece {
  Side sender = Side::kTarget;
  std::uint32_t connection = 0;
  ByteView bytes{};
  std::optional<std::chrono::nanoseconds> time{};  // Without it, writes are not known either.
  bool joined = false;                             // It continues the sender's last write.
  // The trace does not hold this hang-up: it stands for the end of a run that another follows.
  bool between_runs = false;
};

// Bytes that are no packet: a cut-off tail, or what follows once framing is lost.
struct LooseBytes {
  Bytes bytes{};

  bool operator==(const LooseBytes&) const = default;
};

// Whether a frame from a host is eight zeros, which need not have been sent at all.
inline bool IsIdleMark(const Frame& frame) {
  return frame.type == PacketType::kMetadata && frame.header_bits == 0 && frame.body.empty();
}
inline constexpr const char* kIdleMarkRemark =
    "In file-only mode, Arm NN writes eight zeros to its incoming file whenever no command came.";

struct HangUp {
  bool operator==(const HangUp&) const = default;
};

// A write that begins inside a record.
struct Split {
  std::uint32_t offset = 0;  // From the record's first byte.
  std::chrono::nanoseconds time{};

  bool operator==(const Split&) const = default;
};

// One line of a JSON Lines trace.
struct Record {
  std::variant<Packet, LooseBytes, HangUp> content{};
  std::optional<Side> sender{};  // The dissector always sets it.
  std::uint32_t connection = 0;
  std::optional<ByteOrder> order{};  // Holds until the sender's next record that has one.

  Layout layout{};
  Bytes original{};       // The whole packet, if `layout` is not enough to give it back.
  std::string problem{};  // Why it could not be decoded. A remark, with no effect.

  std::optional<std::chrono::nanoseconds> time{};  // Of the write that holds its first byte.
  bool joined = false;
  std::vector<Split> splits{};

  bool operator==(const Record&) const = default;
};

}  // namespace pipecheck::trace
