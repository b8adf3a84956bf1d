// The JSON fields of every packet.
#pragma once

#include <array>
#include <cstdio>
#include <string>
#include <variant>

#include <fmt/format.h>

#include "pipecheck/wire/packet.h"
#include "reference/trace/json_fields.h"

namespace pipecheck::trace {

// In the order of the variants' alternatives.
inline constexpr std::array kPacketNames = {"metadata",
                                            "acknowledgement",
                                            "counter_directory",
                                            "directory_request",
                                            "periodic_selection",
                                            "job_selection",
                                            "activate_timeline",
                                            "deactivate_timeline",
                                            "periodic_capture",
                                            "job_capture",
                                            "timeline_directory",
                                            "timeline_messages",
                                            "raw"};
inline constexpr std::array kMessageNames = {"label",        "entity", "event_class",
                                             "relationship", "event",  "custom"};
static_assert(kPacketNames.size() == std::variant_size_v<Packet>);
static_assert(kMessageNames.size() == std::variant_size_v<TimelineMessage>);

inline auto Names(Tag<ByteOrder> /*tag*/) { return std::array{"little", "big"}; }
inline auto Names(Tag<CounterClass> /*tag*/) { return std::array{"delta", "absolute"}; }
inline auto Names(Tag<Interpolation> /*tag*/) { return std::array{"linear", "step"}; }
inline auto Names(Tag<JobPhase> /*tag*/) { return std::array{"before", "after"}; }
inline auto Names(Tag<RelationshipType> /*tag*/) {
  return std::array{"retention", "execution", "data", "label"};
}

inline JsonOut CustomToJson(Tag<Version> /*tag*/, Version v) {
  return fmt::format("{}.{}.{}", MajorOf(v), MinorOf(v), PatchOf(v));
}

template <typename Dom>
void CustomFromJson(const BasicJsonPlace<Dom>& place, Version& version) {
  const JsonValue value = place.value();
  const auto* const string = std::get_if<std::string_view>(&value);
  if (string == nullptr && IsNumeric(value)) {
    version = static_cast<Version>(place.Unsigned(0xffffffff));
    return;
  }
  const std::string text(string != nullptr ? *string : "");
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  char more = 0;
  if (std::sscanf(text.c_str(), "%4u.%4u.%4u %c", &major, &minor, &patch, &more) != 3 ||
      major > 1023 || minor > 1023 || patch > 4095) {
    place.Refuse("a version from \"0.0.0\" to \"1023.1023.4095\"");
  }
  version = MakeVersion(major, minor, patch);
}

template <typename Variant, std::size_t kIndex = 0>
Variant MakeAlternative(std::size_t index) {
  if constexpr (kIndex + 1 < std::variant_size_v<Variant>) {
    if (index != kIndex) return MakeAlternative<Variant, kIndex + 1>(index);
  }
  return Variant(std::in_place_index<kIndex>);
}

template <typename Io, typename Variant>
void AlternativeFields(Io& io, Variant& variant) {
  std::visit(
      [&]<typename T>(T& alternative) {
        if constexpr (!std::is_empty_v<T>) Fields(io, alternative);
      },
      variant);
}

template <typename Io>
void Fields(Io& io, PacketType& type) {
  if constexpr (Io::kReads) {
    const auto family = static_cast<std::uint32_t>(io.Get("family").Unsigned(63));
    type = MakePacketType(family, static_cast<std::uint32_t>(io.Get("id").Unsigned(1023)));
  } else {
    io.Required("family", FamilyOf(type));
    io.Required("id", IdOf(type));
  }
}

template <typename Io>
void Fields(Io& io, PacketVersion& entry) {
  Fields(io, entry.type);
  io.Defaulted("version", entry.version);
}

template <typename Io>
void Fields(Io& io, Metadata& metadata) {
  if (Io::kReads || metadata.magic != kMagic) io.Defaulted("magic", metadata.magic);
  io.Defaulted("version", metadata.version);
  io.Defaulted("max_data_length", metadata.max_data_length);
  io.Defaulted("pid", metadata.pid);
  io.Defaulted("info", metadata.info);
  io.Defaulted("hardware_version", metadata.hardware_version);
  io.Defaulted("software_version", metadata.software_version);
  io.Defaulted("process_name", metadata.process_name);
  if constexpr (Io::kReads) metadata.versions = FullVersionTable();
  io.Defaulted("versions", metadata.versions);
}

template <typename Io>
void Fields(Io& io, DeviceRecord& device) {
  io.Required("uid", device.uid);
  io.Required("cores", device.cores);
  io.Required("name", device.name);
}

template <typename Io>
void Fields(Io& io, SetRecord& set) {
  io.Required("uid", set.uid);
  io.Required("count", set.count);
  io.Required("name", set.name);
}

template <typename Io>
void Fields(Io& io, CounterRecord& counter) {
  io.Required("first_uid", counter.first_uid);
  if constexpr (Io::kReads) counter.last_uid = counter.first_uid;
  io.Defaulted("last_uid", counter.last_uid);
  io.Defaulted("device", counter.device);
  io.Defaulted("set", counter.set);
  io.Defaulted("class", counter.counter_class);
  io.Defaulted("interpolation", counter.interpolation);
  io.Defaulted("multiplier", counter.multiplier);
  io.Required("name", counter.name);
  io.Defaulted("description", counter.description);
  io.Defaulted("units", counter.units);
}

template <typename Io>
void Fields(Io& io, CategoryRecord& category) {
  io.Required("name", category.name);
  io.Optional("device", category.old_device);
  io.Optional("set", category.old_set);
  io.Required("counters", category.counters);
}

template <typename Io>
void Fields(Io& io, CounterDirectory& directory) {
  io.Defaulted("devices", directory.devices);
  io.Defaulted("sets", directory.sets);
  io.Defaulted("categories", directory.categories);
}

template <typename Io>
void Fields(Io& io, PeriodicSelection& selection) {
  io.Optional("empty", selection.empty);
  if (selection.empty) return;
  auto period = static_cast<std::uint32_t>(selection.period.count());
  io.Required("period_us", period);
  if constexpr (Io::kReads) selection.period = std::chrono::microseconds(period);
  io.Required("uids", selection.uids);
}

template <typename Io>
void Fields(Io& io, JobSelection& selection) {
  io.Optional("empty", selection.empty);
  if (selection.empty) return;
  io.Required("object_id", selection.object_id);
  io.Required("uids", selection.uids);
}

template <typename Io>
void Fields(Io& io, CounterValue& pair) {
  io.Required("uid", pair.uid);
  io.Required("value", pair.value);
}

template <typename Io>
void Fields(Io& io, PeriodicCapture& capture) {
  io.Required("timestamp", capture.timestamp);
  io.Required("values", capture.values);
}

template <typename Io>
void Fields(Io& io, JobCapture& capture) {
  io.Required("phase", capture.phase);
  io.Required("timestamp", capture.timestamp);
  io.Required("object_id", capture.object_id);
  io.Required("values", capture.values);
}

template <typename Io>
void Fields(Io& io, Declaration& declaration) {
  io.Required("id", declaration.id);
  io.Required("name", declaration.name);
  io.Defaulted("display_name", declaration.display_name);
  io.Required("types", declaration.types);
  io.Required("arguments", declaration.arguments);
}

template <typename Io>
void Fields(Io& io, TimelineDirectory& directory) {
  if constexpr (Io::kReads) directory = StandardTimelineDirectory();
  io.Defaulted("stream_version", directory.stream_version);
  io.Defaulted("pointer_size", directory.pointer_size);
  io.Defaulted("thread_id_size", directory.thread_id_size);
  io.Defaulted("declarations", directory.declarations);
}

template <typename Io>
void Fields(Io& io, Label& label) {
  io.Required("guid", label.guid);
  io.Required("text", label.text);
}

template <typename Io>
void Fields(Io& io, Entity& entity) {
  io.Required("guid", entity.guid);
}

template <typename Io>
void Fields(Io& io, EventClass& event_class) {
  io.Required("guid", event_class.guid);
  io.Optional("name", event_class.name);
}

template <typename Io>
void Fields(Io& io, Relationship& link) {
  io.Required("relationship_type", link.type);
  io.Required("guid", link.guid);
  io.Required("head", link.head);
  io.Required("tail", link.tail);
  io.Defaulted("attribute", link.attribute);
}

template <typename Io>
void Fields(Io& io, Event& event) {
  io.Required("timestamp", event.timestamp);
  io.Required("thread", event.thread);
  io.Required("guid", event.guid);
}

template <typename Io>
void Fields(Io& io, CustomMessage::Argument& argument) {
  if constexpr (Io::kReads) {
    if (io.Has("text")) argument = std::string();
  }
  const char* const name = std::holds_alternative<std::string>(argument) ? "text" : "number";
  std::visit([&](auto& value) { io.Required(name, value); }, argument);
}

template <typename Io>
void Fields(Io& io, CustomMessage& message) {
  io.Required("id", message.id);
  io.Required("arguments", message.arguments);
}

template <typename Io>
void Fields(Io& io, TimelineMessage& message) {
  if constexpr (Io::kReads) {
    message = MakeAlternative<TimelineMessage>(io.Get("type").NameOrNumber(kMessageNames, 0));
  } else {
    io.Required("type", kMessageNames[message.index()]);
  }
  AlternativeFields(io, message);
}

template <typename Io>
void Fields(Io& io, TimelineMessages& packet) {
  io.Required("messages", packet.messages);
}

template <typename Io>
void Fields(Io& io, RawPacket& packet) {
  Fields(io, packet.type);
  io.Required("hex", packet.body);
}

}  // namespace pipecheck::trace
