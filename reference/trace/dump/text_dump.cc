#include "reference/trace/dump/text_dump.h"

#include <algorithm>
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
  Body(TextDump& dump, TextBuffer& text) : dump_(dump), text_(text) {}

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    Indented() << fmt::format(format, std::forward<Args>(args)...) << '\n';
  }

  template <typename T>
  requires std::is_empty_v<T>
  void operator()(const T& /*nothing*/) {}

  void operator()(const Packet& packet) { std::visit(*this, packet); }
  void operator()(const LooseBytes& loose) { HexLines(loose.bytes); }
  void operator()(const RawPacket& packet) { HexLines(packet.body); }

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
    Indented() << "at " << c.timestamp << " ns:";
    Values(c.values);
  }
  void operator()(const JobCapture& c) {
    Indented() << "at " << c.timestamp << " ns, object " << Hex{c.object_id} << ':';
    Values(c.values);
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
    std::string name = Quote(label.text);
    Indented() << "label " << Hex{label.guid} << ' ' << name << '\n';
    Remember(label.guid, std::move(name));
  }
  void operator()(const Entity& entity) { Indented() << "entity " << Hex{entity.guid} << '\n'; }
  void operator()(const EventClass& c) {
    Indented() << "event class " << Hex{c.guid};
    if (c.name) {
      const std::size_t start = (text_ << ' ').size();
      Name(*c.name);
      Remember(c.guid, std::string(text_.view().substr(start)));
    }
    text_ << '\n';
  }
  void operator()(const Relationship& link) {
    Indented() << NameOrNumber(link.type, {"retention", "execution", "data", "label"}) << " link "
               << Hex{link.guid} << ": ";
    Name(link.head) << " -> ";
    Name(link.tail);
    if (link.attribute != 0) {
      text_ << " as ";
      Name(link.attribute);
    }
    text_ << '\n';
  }
  void operator()(const Event& e) {
    Indented() << "event " << Hex{e.guid} << " at " << e.timestamp << " ns, thread " << e.thread
               << '\n';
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
  TextBuffer& Indented() { return text_ << "    "; }

  static std::string Owners(Uid device, Uid set) {
    return (device == 0 ? "" : fmt::format(", device {}", device)) +
           (set == 0 ? "" : fmt::format(", set {}", set));
  }

  void HexLines(ByteView bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += kBytesPerLine) {
      Indented() << ToHex(bytes.subspan(at, std::min(kBytesPerLine, bytes.size() - at)), true)
                 << '\n';
    }
  }

  // Ends the line that has been begun.
  void Values(const std::vector<CounterValue>& values) {
    dump_.values_ += values.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i > 0 && i % kValuesPerLine == 0) text_ << "\n     ";
      text_ << ' ' << values[i].uid << '=' << values[i].value;
    }
    text_ << '\n';
  }

  void Remember(Guid guid, std::string name) {
    if (name.size() <= kMaxNameSize && dump_.names_.size() < kMaxNames) {
      dump_.names_.Add(guid).first = std::move(name);
    } else {
      dump_.names_.Erase(guid);
    }
  }

  TextBuffer& Name(Guid guid) {
    const std::string* const name = dump_.names_.Find(guid);
    return name != nullptr ? text_ << *name : text_ << Hex{guid};
  }

  TextDump& dump_;
  TextBuffer& text_;
};

void TextDump::Describe(const Record& record, Extent extent, TextBuffer& out) {
  const Side sender = record.sender.value_or(Side::kTarget);
  out << (sender == Side::kTarget ? "target" : "host");
  if (record.connection != 0) out << " on connection " << record.connection;
  if (const auto* packet = std::get_if<Packet>(&record.content)) {
    if (std::holds_alternative<Metadata>(*packet)) names_ = {};
    out << " packet " << packets_[{record.connection, sender}]++ << " at byte " << extent.offset
        << ": " << NameOf(TypeOf(*packet)) << ", ";
    extent.size == kHeaderSize ? out << "empty" : out << extent.size << " bytes";
  } else if (extent.size > 0) {
    out << " at byte " << extent.offset << ": " << extent.size << " bytes that are no packet";
  } else {
    out << " hangs up";
  }
  if (record.order) out << (record.order == ByteOrder::kBig ? ", big-endian" : ", little-endian");
  if (record.layout.old_form) out << ", in the form of 20.02";
  if (record.layout.header_bits != 0) out << ", header bits " << Hex{record.layout.header_bits};
  if (record.layout.sequence) out << ", sequence number " << *record.layout.sequence;
  if (record.time)
    out << fmt::format(", at {:.6f} s", std::chrono::duration<double>(*record.time).count());
  if (!record.splits.empty()) out << ", in " << record.splits.size() + 1 << " writes";
  out << '\n';

  Body body(*this, out);
  if (!record.problem.empty()) body.Line("Not decoded. {}", Printable(record.problem));
  std::visit(body, record.content);
}

std::string TextDump::Describe(const Record& record, Extent extent) {
  TextBuffer text;
  Describe(record, extent, text);
  return std::string(text.view());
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
