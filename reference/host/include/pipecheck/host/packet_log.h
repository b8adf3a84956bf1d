// A packet handler that describes what it receives, for people to read.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "pipecheck/host/packet_handler.h"

namespace pipecheck {

enum class LogDetail : std::uint8_t {
  kSessions,  // Who came and left, and what they did wrong.
  kPackets,   // Also each packet, with the counters' names and values.
  kMessages,  // Also each timeline message.
};

// A line is printable ASCII, whatever the target sent, and has no line end. Its wording may change.
using LogSink = std::function<void(std::string_view line)>;

// For one session.
std::shared_ptr<PacketHandler> MakePacketLog(LogSink sink, LogDetail detail = LogDetail::kPackets);

}  // namespace pipecheck
