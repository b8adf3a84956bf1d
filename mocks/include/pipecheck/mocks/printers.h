// Makes GoogleTest show packets by their fields, not as bytes. Include it in every file of a test
// program that prints them. A long list shows its first 32 items.
#pragma once

#include <iosfwd>

#include "pipecheck/transport/connection.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck {

void PrintTo(const Packet& packet, std::ostream* out);
void PrintTo(const Metadata& packet, std::ostream* out);
void PrintTo(const Acknowledgement& packet, std::ostream* out);
void PrintTo(const CounterDirectory& packet, std::ostream* out);
void PrintTo(const DirectoryRequest& packet, std::ostream* out);
void PrintTo(const PeriodicSelection& packet, std::ostream* out);
void PrintTo(const JobSelection& packet, std::ostream* out);
void PrintTo(const ActivateTimeline& packet, std::ostream* out);
void PrintTo(const DeactivateTimeline& packet, std::ostream* out);
void PrintTo(const PeriodicCapture& packet, std::ostream* out);
void PrintTo(const JobCapture& packet, std::ostream* out);
void PrintTo(const TimelineDirectory& packet, std::ostream* out);
void PrintTo(const TimelineMessages& packet, std::ostream* out);
void PrintTo(const RawPacket& packet, std::ostream* out);

void PrintTo(PacketType type, std::ostream* out);
void PrintTo(const PacketVersion& entry, std::ostream* out);
void PrintTo(const DeviceRecord& device, std::ostream* out);
void PrintTo(const SetRecord& set, std::ostream* out);
void PrintTo(const CategoryRecord& category, std::ostream* out);
void PrintTo(const CounterRecord& counter, std::ostream* out);
void PrintTo(const CounterValue& value, std::ostream* out);
void PrintTo(const Declaration& declaration, std::ostream* out);

void PrintTo(const TimelineMessage& message, std::ostream* out);
void PrintTo(const Label& label, std::ostream* out);
void PrintTo(const Entity& entity, std::ostream* out);
void PrintTo(const EventClass& event_class, std::ostream* out);
void PrintTo(const Relationship& link, std::ostream* out);
void PrintTo(const Event& event, std::ostream* out);
void PrintTo(const CustomMessage& message, std::ostream* out);

void PrintTo(const Defect& defect, std::ostream* out);
void PrintTo(IoStatus status, std::ostream* out);
void PrintTo(const IoResult& result, std::ostream* out);

}  // namespace pipecheck
