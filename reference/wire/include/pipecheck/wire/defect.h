// What is wrong with some bytes, in the wire's own terms. The monitor maps defects to rules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pipecheck {

enum class DefectKind : std::uint8_t {
  // Framing.
  kTooLong,  // The claimed length is over the limit. Framing is lost.
  kCutOff,   // The stream ends inside a packet.
  kReservedHeaderBits,
  kStreamId,
  kSequenceNumber,
  kUnknownType,
  kWrongSender,
  // Any body.
  kBodyLength,
  kOffsetOutside,
  kBadString,
  kStringPadding,
  kCharacterSet,
  kOldForm,    // Readable, in the form of 20.05 or earlier.
  kExpansion,  // Shared records would decode to far more than the packet's size.
  // Metadata.
  kBadMagic,
  kMajorVersion,
  kNullOffset,
  // Counter directory.
  kUidRepeated,
  kCoreSpan,
  kUndeclaredOwner,
  kNameRepeated,
  kCounterClass,
  kZeroMultiplier,
  // Timeline directory.
  kShortDirectory,
  kStreamHeader,
  kBadDeclaration,
  // Timeline messages.
  kNoTimelineDirectory,
  kUndeclaredMessage,
  kCutMessage,
  kRelationshipType,
};

struct Defect {
  DefectKind kind{};
  std::uint64_t offset = 0;  // From the start of the sender's stream.
  std::uint64_t length = 0;  // How many bytes are at fault.
  std::string expected{};
  std::string actual{};  // May quote the peer's bytes: escape it before showing it.
  std::string hint{};    // The likely cause, when one is recognised.

  bool operator==(const Defect&) const = default;
};

// Decoders append to this, at most kMaxDefectsPerKind of a kind for one packet.
using Defects = std::vector<Defect>;
inline constexpr std::size_t kMaxDefectsPerKind = 8;

// True if the packet's meaning is still whole and unambiguous, so a receiver can go on.
bool IsTolerable(DefectKind kind);

}  // namespace pipecheck
