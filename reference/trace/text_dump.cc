#include "reference/trace/text_dump.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reference/trace/text.h"

namespace pipecheck::trace {
namespace {

constexpr std::size_t kMaxNames = 1 << 16;
constexpr std::size_t kMaxNameSize = 80;
constexpr std::size_t kBytesPerLine = 24;
constexpr std::size_t kValuesPerLine = 8;

std::string Quote(std::string_view text) { return '"' + Printable(text) + '"'; }

std::string VersionText(Version v) {
  return fmt::format("{}.{}.{}", MajorOf(v), MinorOf(v), PatchOf(v));
}

template <typename Enum>
std::string NameOrNumber(Enum value, std::initializer_list<const char*> names) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names.begin()[number] : std::to_string(number);
}

}  // namespace

// Writes the indented lines under a heading.
class TextDump::Body {
 public:
  Body(TextDump& dump, std::string& text) : dump_(dump), text_(text) {}

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "    ";
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  template <typename T>
  requires std::is_empty_v<T>
  void operator()(const T& /*nothing*/) {}

  void operator()(const Packet& packet) { std::visit(*this, packet); }
  void operator()(const LooseBytes& loose) { Hex(loose.bytes); }
  void operator()(const RawPacket& packet) { Hex(packet.body); }

  void operator()(const Metadata& m) {
    if (m.magic != kMagic) Line("magic {:#010x}", m.magic);
    Line("version {}, max_data_length {}, pid {}", VersionText(m.version), m.max_data_length,
         m.pid);
    Line("info {}, hardware {}, software {}, process {}", Quote(m.info), Quote(m.hardware_version),
         Quote(m.software_version), Quote(m.process_name));
    std::string types;
    for (const PacketVersion& entry : m.versions) {
      types += fmt::format(" {}/{}", FamilyOf(entry.type), IdOf(entry.type));
      if (entry.version != kVersion1) types += " (" + VersionText(entry.version) + ")";
    }
    Line("lists{}", types.empty() ? " nothing" : types);
  }

  void operator()(const CounterDirectory& directory) {
    for (const DeviceRecord& d : directory.devices)
      Line("device {} {}, cores {}", d.uid, Quote(d.name), d.cores);
    for (const SetRecord& s : directory.sets)
      Line("set {} {}, count {}", s.uid, Quote(s.name), s.count);
    for (const CategoryRecord& category : directory.categories) {
      Line("category {}{}", Quote(category.name), Owners(category.old_device, category.old_set));
      for (const CounterRecord& c : category.counters) {
        Line("  counter {}{} {}{}, {}, {}, multiplier {}{}: {}", c.first_uid,
             c.last_uid == c.first_uid ? "" : fmt::format("-{}", c.last_uid), Quote(c.name),
             Owners(c.device, c.set), NameOrNumber(c.counter_class, {"delta", "absolute"}),
             NameOrNumber(c.interpolation, {"linear", "step"}), c.multiplier,
             c.units.empty() ? "" : ", units " + Quote(c.units), Quote(c.description));
      }
    }
  }

  void operator()(const PeriodicSelection& s) {
    if (!s.empty) Line("period {} us, uids [{}]", s.period.count(), fmt::join(s.uids, ", "));
  }
  void operator()(const JobSelection& s) {
    if (!s.empty) Line("object {:#x}, uids [{}]", s.object_id, fmt::join(s.uids, ", "));
  }
  void operator()(const PeriodicCapture& c) {
    Values(fmt::format("at {} ns:", c.timestamp), c.values);
  }
  void operator()(const JobCapture& c) {
    Values(fmt::format("at {} ns, object {:#x}:", c.timestamp, c.object_id), c.values);
  }

  void operator()(const TimelineDirectory& directory) {
    Line("stream version {}, pointer size {}, thread id size {}", directory.stream_version,
         directory.pointer_size, directory.thread_id_size);
    for (const Declaration& d : directory.declarations) {
      Line("{} {}({}), types {}: {}", d.id, Printable(d.name), Printable(d.arguments),
           Quote(d.types), Quote(d.display_name));
    }
  }

  void operator()(const TimelineMessages& packet) {
    for (const TimelineMessage& message : packet.messages) {
      ++dump_.messages_[message.index()];
      std::visit(*this, message);
    }
  }
  void operator()(const Label& label) {
    Line("label {:#x} {}", label.guid, Quote(label.text));
    Remember(label.guid, Quote(label.text));
  }
  void operator()(const Entity& entity) { Line("entity {:#x}", entity.guid); }
  void operator()(const EventClass& c) {
    Line("event class {:#x}{}", c.guid, c.name ? " " + Named(*c.name) : "");
    if (c.name) Remember(c.guid, Named(*c.name));
  }
  void operator()(const Relationship& link) {
    Line("{} link {:#x}: {} -> {}{}",
         NameOrNumber(link.type, {"retention", "execution", "data", "label"}), link.guid,
         Named(link.head), Named(link.tail),
         link.attribute == 0 ? "" : " as " + Named(link.attribute));
  }
  void operator()(const Event& e) {
    Line("event {:#x} at {} ns, thread {}", e.guid, e.timestamp, e.thread);
  }
  void operator()(const CustomMessage& message) {
    std::string arguments;
    for (const CustomMessage::Argument& argument : message.arguments) {
      const auto* text = std::get_if<std::string>(&argument);
      arguments +=
          text ? " " + Quote(*text) : fmt::format(" {:#x}", std::get<std::uint64_t>(argument));
    }
    Line("message {}:{}", message.id, arguments);
  }

 private:
  static std::string Owners(Uid device, Uid set) {
    return (device == 0 ? "" : fmt::format(", device {}", device)) +
           (set == 0 ? "" : fmt::format(", set {}", set));
  }

  void Hex(ByteView bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
      Line("{}", ToHex(bytes.subspan(at, std::min(kBytesPerLine, bytes.size() - at)), true));
    }
  }

  void Values(std::string line, const std::vector<CounterValue>& values) {
    dump_.values_ += values.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && i % kValuesPerLine == 0) Line("{}", std::exchange(line, " "));
      line += fmt::format(" {}={}", values[i].uid, values[i].value);
    }
    Line("{}", line);
  }

  void Remember(Guid guid, std::string name) {
    if (name.size() <= kMaxNameSize && dump_.names_.size() < kMaxNames) {
      dump_.names_[guid] = std::move(name);
    } else {
      dump_.names_.erase(guid);
    }
  }

  std::string Named(Guid guid) const {
    const auto name = dump_.names_.find(guid);
    return name == dump_.names_.end() ? fmt::format("{:#x}", guid) : name->second;
  }

  TextDump& dump_;
  std::string& text_;
};

std::string TextDump::Describe(const Record& record, Extent extent) {
  const Side sender = record.sender.value_or(Side::kTarget);
  std::string text = sender == Side::kTarget ? "target" : "host";
  if (record.connection != 0) text += fmt::format(" on connection {}", record.connection);
  if (const auto* packet = std::get_if<Packet>(&record.content)) {
    if (std::holds_alternative<Metadata>(*packet)) names_.clear();
    text +=
        fmt::format(" packet {} at byte {}: {}, {}", packets_[{record.connection, sender}]++,
                    extent.offset, NameOf(TypeOf(*packet)),
                    extent.size == kHeaderSize ? "empty" : fmt::format("{} bytes", extent.size));
  } else if (extent.size > 0) {
    text += fmt::format(" at byte {}: {} bytes that are no packet", extent.offset, extent.size);
  } else {
    text += " hangs up";
  }
  if (record.order) text += record.order == ByteOrder::kBig ? ", big-endian" : ", little-endian";
  if (record.layout.old_form) text += ", in the form of 20.02";
  if (record.layout.header_bits != 0)
    text += fmt::format(", header bits {:#x}", record.layout.header_bits);
  if (record.layout.sequence) text += fmt::format(", sequence number {}", *record.layout.sequence);
  if (record.time)
    text += fmt::format(", at {:.6f} s", std::chrono::duration<double>(*record.time).count());
  if (!record.splits.empty()) text += fmt::format(", in {} writes", record.splits.size() + 1);
  text += '\n';

  Body body(*this, text);
  if (!record.problem.empty()) body.Line("Not decoded. {}", Printable(record.problem));
  std::visit(body, record.content);
  return text;
}

std::string TextDump::Totals() const {
  std::uint64_t packets = 0;
  for (const auto& [stream, count] : packets_) packets += count;
  return fmt::format(
      "Total: {} packets, {} counter values, {} labels, {} entities, {} event classes, "
      "{} relationships, {} events\n",
      packets, values_, messages_[0], messages_[1], messages_[2], messages_[3], messages_[4]);
}

}  // namespace pipecheck::trace
