#include "pipecheck/wire/packet_type.h"

#include <algorithm>
#include <string_view>

namespace pipecheck {
namespace {

struct TypeFacts {
  PacketType type;
  std::string_view name;
  bool from_target;
  bool from_host;
};

constexpr std::array<TypeFacts, kAllPacketTypes.size()> kTypeFacts = {{
    {PacketType::kTimelineMessages, "timeline messages", true, false},
    {PacketType::kPeriodicCapture, "periodic capture", true, false},
    {PacketType::kMetadata, "stream metadata", true, false},
    {PacketType::kAcknowledgement, "acknowledgement", false, true},
    {PacketType::kCounterDirectory, "counter directory", true, false},
    {PacketType::kDirectoryRequest, "directory request", false, true},
    {PacketType::kPeriodicSelection, "periodic selection", true, true},
    {PacketType::kJobSelection, "per-job selection", true, true},
    {PacketType::kActivateTimeline, "timeline activation", false, true},
    {PacketType::kDeactivateTimeline, "timeline deactivation", false, true},
    {PacketType::kPreJobCapture, "capture before a job", true, false},
    {PacketType::kPostJobCapture, "capture after a job", true, false},
    {PacketType::kTimelineDirectory, "timeline directory", true, false},
}};

const TypeFacts* FactsOf(PacketType type) {
  const auto* found = std::ranges::find(kTypeFacts, type, &TypeFacts::type);
  return found == kTypeFacts.end() ? nullptr : found;
}

}  // namespace

bool IsKnown(PacketType type) { return FactsOf(type) != nullptr; }

bool IsSentBy(PacketType type, Side sender) {
  const TypeFacts* facts = FactsOf(type);
  return facts != nullptr && (sender == Side::kTarget ? facts->from_target : facts->from_host);
}

std::string NameOf(PacketType type) {
  const TypeFacts* facts = FactsOf(type);
  return std::string(facts != nullptr ? facts->name : "unknown packet") + " (" +
         std::to_string(FamilyOf(type)) + "/" + std::to_string(IdOf(type)) + ")";
}

}  // namespace pipecheck
