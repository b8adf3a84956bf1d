#include "pipecheck/mocks/printers.h"

#include <array>
#include <cstdio>
#include <ostream>
#include <string_view>
#include <type_traits>

namespace pipecheck {
namespace {

// Writes `Name{field: value, ...}`, closing the brace when it is destroyed.
class Fields {
 public:
  Fields(std::ostream* out, std::string_view name) : out_(*out) { out_ << name << '{'; }
  ~Fields() { out_ << '}'; }

  template <typename T>
  Fields& operator()(std::string_view name, const T& value) {
    out_ << separator_ << name << ": ";
    separator_ = ", ";
    Show(value);
    return *this;
  }

 private:
  template <typename T>
  void Show(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      out_ << +value;
    } else {
      PrintTo(value, &out_);
    }
  }

  template <typename T>
  void Show(const std::vector<T>& items) {
    constexpr std::size_t kShown = 32;
    out_ << '[';
    for (std::size_t i = 0; i < items.size() && i < kShown; ++i) {
      if (i != 0) out_ << ", ";
      Show(items[i]);
    }
    if (items.size() > kShown) out_ << ", and " << items.size() - kShown << " more";
    out_ << ']';
  }

  void Show(const std::string& text) {
    out_ << '"';
    for (const unsigned char c : text) {
      std::array<char, 5> shown{};
      const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      std::snprintf(shown.data(), shown.size(), plain ? "%c" : "\\x%02x", c);
      out_ << shown.data();
    }
    out_ << '"';
  }

  void Show(const CustomMessage::Argument& argument) {
    std::visit([this](const auto& value) { Show(value); }, argument);
  }
  void Show(Version v) { out_ << MajorOf(v) << '.' << MinorOf(v) << '.' << PatchOf(v); }
  void Show(std::chrono::microseconds period) { out_ << period.count() << " us"; }
  void Show(CounterClass value) { ShowEnum(value, std::array{"delta", "absolute"}); }
  void Show(Interpolation value) { ShowEnum(value, std::array{"linear", "step"}); }
  void Show(JobPhase value) { ShowEnum(value, std::array{"before", "after"}); }
  void Show(RelationshipType value) {
    ShowEnum(value, std::array{"retention", "execution", "data", "label"});
  }

  template <typename Enum, std::size_t kCount>
  void ShowEnum(Enum value, const std::array<const char*, kCount>& names) {
    const auto index = static_cast<std::size_t>(value);
    out_ << (index < kCount ? names[index] : std::to_string(index));
  }

  std::ostream& out_;
  const char* separator_ = "";
};

}  // namespace

// clang-format off

void PrintTo(const Packet& packet, std::ostream* out) {
  std::visit([out](const auto& body) { PrintTo(body, out); }, packet);
}

void PrintTo(const Metadata& packet, std::ostream* out) {
  Fields(out, "Metadata")
      ("magic", packet.magic)("version", packet.version)("max_data_length", packet.max_data_length)
      ("pid", packet.pid)("info", packet.info)("hardware_version", packet.hardware_version)
      ("software_version", packet.software_version)("process_name", packet.process_name)
      ("versions", packet.versions);
}

void PrintTo(const Acknowledgement& /*packet*/, std::ostream* out) { *out << "Acknowledgement"; }
void PrintTo(const DirectoryRequest& /*packet*/, std::ostream* out) { *out << "DirectoryRequest"; }
void PrintTo(const ActivateTimeline& /*packet*/, std::ostream* out) { *out << "ActivateTimeline"; }

void PrintTo(const DeactivateTimeline& /*packet*/, std::ostream* out) {
  *out << "DeactivateTimeline";
}

void PrintTo(const CounterDirectory& packet, std::ostream* out) {
  Fields(out, "CounterDirectory")
      ("devices", packet.devices)("sets", packet.sets)("categories", packet.categories);
}

void PrintTo(const PeriodicSelection& packet, std::ostream* out) {
  Fields fields(out, "PeriodicSelection");
  if (!packet.empty) fields("period", packet.period)("uids", packet.uids);
}

void PrintTo(const JobSelection& packet, std::ostream* out) {
  Fields fields(out, "JobSelection");
  if (!packet.empty) fields("object_id", packet.object_id)("uids", packet.uids);
}

void PrintTo(const PeriodicCapture& packet, std::ostream* out) {
  Fields(out, "PeriodicCapture")("timestamp", packet.timestamp)("values", packet.values);
}

void PrintTo(const JobCapture& packet, std::ostream* out) {
  Fields(out, "JobCapture")
      ("phase", packet.phase)("timestamp", packet.timestamp)("object_id", packet.object_id)
      ("values", packet.values);
}

void PrintTo(const TimelineDirectory& packet, std::ostream* out) {
  Fields(out, "TimelineDirectory")
      ("stream_version", packet.stream_version)("pointer_size", packet.pointer_size)
      ("thread_id_size", packet.thread_id_size)("declarations", packet.declarations);
}

void PrintTo(const TimelineMessages& packet, std::ostream* out) {
  Fields(out, "TimelineMessages")("messages", packet.messages);
}

void PrintTo(const RawPacket& packet, std::ostream* out) {
  Fields(out, "RawPacket")("type", packet.type)("body", packet.body);
}

void PrintTo(PacketType type, std::ostream* out) { *out << NameOf(type); }

void PrintTo(const PacketVersion& entry, std::ostream* out) {
  Fields(out, "")("type", entry.type)("version", entry.version);
}

void PrintTo(const DeviceRecord& device, std::ostream* out) {
  Fields(out, "Device")("uid", device.uid)("cores", device.cores)("name", device.name);
}

void PrintTo(const SetRecord& set, std::ostream* out) {
  Fields(out, "Set")("uid", set.uid)("count", set.count)("name", set.name);
}

void PrintTo(const CategoryRecord& category, std::ostream* out) {
  Fields fields(out, "Category");
  fields("name", category.name)("counters", category.counters);
  if (category.old_device != 0) fields("old_device", category.old_device);
  if (category.old_set != 0) fields("old_set", category.old_set);
}

void PrintTo(const CounterRecord& counter, std::ostream* out) {
  Fields(out, "Counter")
      ("first_uid", counter.first_uid)("last_uid", counter.last_uid)("device", counter.device)
      ("set", counter.set)("counter_class", counter.counter_class)
      ("interpolation", counter.interpolation)("multiplier", counter.multiplier)
      ("name", counter.name)("description", counter.description)("units", counter.units);
}

void PrintTo(const CounterValue& value, std::ostream* out) {
  Fields(out, "")("uid", value.uid)("value", value.value);
}

void PrintTo(const Declaration& declaration, std::ostream* out) {
  Fields(out, "Declaration")
      ("id", declaration.id)("name", declaration.name)("display_name", declaration.display_name)
      ("types", declaration.types)("arguments", declaration.arguments);
}

void PrintTo(const TimelineMessage& message, std::ostream* out) {
  std::visit([out](const auto& body) { PrintTo(body, out); }, message);
}

void PrintTo(const Label& label, std::ostream* out) {
  Fields(out, "Label")("guid", label.guid)("text", label.text);
}

void PrintTo(const Entity& entity, std::ostream* out) { Fields(out, "Entity")("guid", entity.guid); }

void PrintTo(const EventClass& event_class, std::ostream* out) {
  Fields fields(out, "EventClass");
  fields("guid", event_class.guid);
  if (event_class.name) fields("name", *event_class.name);
}

void PrintTo(const Relationship& link, std::ostream* out) {
  Fields(out, "Relationship")
      ("type", link.type)("guid", link.guid)("head", link.head)("tail", link.tail)
      ("attribute", link.attribute);
}

void PrintTo(const Event& event, std::ostream* out) {
  Fields(out, "Event")("timestamp", event.timestamp)("thread", event.thread)("guid", event.guid);
}

void PrintTo(const CustomMessage& message, std::ostream* out) {
  Fields(out, "CustomMessage")("id", message.id)("arguments", message.arguments);
}

void PrintTo(const Defect& defect, std::ostream* out) {
  Fields(out, "Defect")
      ("offset", defect.offset)("expected", defect.expected)("actual", defect.actual)
      ("hint", defect.hint);
}

void PrintTo(IoStatus status, std::ostream* out) {
  *out << std::array{"ok", "timeout", "closed"}.at(static_cast<std::size_t>(status));
}

void PrintTo(const IoResult& result, std::ostream* out) {
  Fields fields(out, "IoResult");
  fields("status", result.status)("size", result.size);
  if (result.error) fields("error", result.error.message());
}

// clang-format on

}  // namespace pipecheck
