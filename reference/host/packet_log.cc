#include "pipecheck/host/packet_log.h"

#include <array>
#include <cstdio>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "pipecheck/host/host_session.h"
#include "reference/wire/phrase.h"

namespace pipecheck {
namespace {

using wire::Hex;
using wire::Phrase;
using wire::Quoted;

std::string AsAscii(std::string_view text) {
  std::string ascii;
  for (const unsigned char byte : text) {
    std::array<char, 5> escape{static_cast<char>(byte)};
    if (byte < ' ' || byte > '~') std::snprintf(escape.data(), escape.size(), "\\x%02x", byte);
    ascii += escape.data();
  }
  return ascii;
}

std::string Seconds(std::uint64_t nanoseconds) {
  const std::string micros = std::to_string(1'000'000 + nanoseconds / 1000 % 1'000'000);
  return Phrase(nanoseconds / 1'000'000'000, ".", micros.substr(1), " s");
}

std::string ValueList(const std::vector<CounterValue>& values, const HostSession& session) {
  std::string text;
  for (const auto& [uid, value] : values) {
    const std::optional<CounterInfo> counter = session.FindCounter(uid);
    text += text.empty() ? " " : ", ";
    text += counter ? Phrase(Quoted{counter->record->name}) : Phrase("unknown uid ", uid);
    if (counter && counter->record->first_uid != counter->record->last_uid) {
      text += Phrase("[", counter->core, "]");
    }
    text += Phrase(" ", value);
  }
  return text;
}

class PacketLog final : public PacketHandler, private MessageVisitor {
 public:
  PacketLog(LogSink sink, LogDetail detail) : sink_(std::move(sink)), detail_(detail) {}

  void OnPacket(const Delivery& delivery, HostSession& session) override {
    id_ = session.id();
    if (!std::exchange(introduced_, true)) return Introduce(session);
    if (detail_ == LogDetail::kSessions) return;
    if (delivery.frame().type != PacketType::kTimelineMessages) {
      std::visit([&](const auto& packet) { Show(packet, session); }, delivery.packet());
      return;
    }
    counts_ = {};
    delivery.Visit(*this);
    if (detail_ == LogDetail::kMessages) return;
    Line("timeline: labels ", counts_.labels, ", entities ", counts_.entities, ", classes ",
         counts_.classes, ", links ", counts_.links, ", events ", counts_.events);
  }

  // Each kind once, so that a broken target can't flood the log.
  void OnDefect(const Defect& defect, HostSession& /*session*/) override {
    if (!defects_.insert(defect.kind).second) return;
    Line(IsTolerable(defect.kind) ? "oddity" : "fault", " at byte ", defect.offset, ": Expected ",
         defect.expected, ". ", defect.actual, defect.hint.empty() ? "" : " ", defect.hint);
  }

  void OnEnd(HostSession& session) override {
    id_ = session.id();
    Line("disconnected", session.error().empty() ? "" : ": ", session.error());
  }

 private:
  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    sink_(AsAscii(Phrase("[", id_, "] ", pieces...)));
  }

  template <typename... Pieces>
  void Message(std::size_t& count, const Pieces&... pieces) {
    ++count;
    if (detail_ == LogDetail::kMessages) Line(pieces...);
  }

  void Introduce(const HostSession& session) {
    const Metadata who = session.metadata().value_or(Metadata{});
    Line("connected: ", Quoted{who.process_name}, ", pid ", who.pid, ", ", Quoted{who.info}, " ",
         Quoted{who.software_version},
         session.order() == ByteOrder::kBig ? ", big-endian" : ", little-endian");
  }

  void Show(const CounterDirectory& directory, const HostSession& /*session*/) {
    Line("counter directory:", directory.categories.empty() ? " empty" : "");
    for (const CategoryRecord& category : directory.categories) {
      for (const CounterRecord& counter : category.counters) {
        Line("  uid ", counter.first_uid,
             counter.last_uid != counter.first_uid ? Phrase(" to ", counter.last_uid) : "", ": ",
             Quoted{counter.name}, " in ", Quoted{category.name},
             counter.counter_class == CounterClass::kDelta ? ", delta" : ", absolute",
             counter.units.empty() ? "" : Phrase(", ", Quoted{counter.units}));
      }
    }
  }

  void Show(const PeriodicSelection& echo, const HostSession& /*session*/) {
    if (echo.Stops()) return Line("captures stopped");
    Line("capturing ", echo.uids.size(), " uids every ", echo.period.count(), " us");
  }

  void Show(const JobSelection& echo, const HostSession& /*session*/) {
    Line("capturing ", echo.uids.size(), " uids around job ", echo.object_id);
  }

  void Show(const PeriodicCapture& capture, const HostSession& session) {
    Line("capture at ", Seconds(capture.timestamp), ":", ValueList(capture.values, session));
  }

  void Show(const JobCapture& capture, const HostSession& session) {
    Line(capture.phase == JobPhase::kBefore ? "before" : "after", " job ", capture.object_id,
         " at ", Seconds(capture.timestamp), ":", ValueList(capture.values, session));
  }

  void Show(const RawPacket& packet, const HostSession& /*session*/) {
    Line("skipped ", NameOf(packet.type), " of ", packet.body.size(), " bytes");
  }

  void Show(const auto& other, const HostSession& /*session*/) { Line(NameOf(TypeOf(other))); }

  void OnLabel(const LabelView& label, MessagePlace /*place*/) override {
    Message(counts_.labels, "label ", Hex{label.guid}, " ", Quoted{label.text});
  }
  void OnEntity(const Entity& entity, MessagePlace /*place*/) override {
    Message(counts_.entities, "entity ", Hex{entity.guid});
  }
  void OnEventClass(const EventClass& event_class, MessagePlace /*place*/) override {
    Message(counts_.classes, "event class ", Hex{event_class.guid},
            event_class.name ? Phrase(" named ", Hex{*event_class.name}) : "");
  }
  void OnRelationship(const Relationship& link, MessagePlace /*place*/) override {
    constexpr std::array kTypes{"retention", "execution", "data", "label"};
    const auto type = static_cast<std::size_t>(link.type);
    Message(counts_.links, type < kTypes.size() ? kTypes[type] : "unknown", " link ",
            Hex{link.guid}, " from ", Hex{link.head}, " to ", Hex{link.tail}, ", attribute ",
            Hex{link.attribute});
  }
  void OnEvent(const Event& event, MessagePlace /*place*/) override {
    Message(counts_.events, "event ", Hex{event.guid}, " at ", Seconds(event.timestamp),
            " on thread ", event.thread);
  }

  struct Counts {
    std::size_t labels, entities, classes, links, events;
  };

  LogSink sink_;
  LogDetail detail_;
  SessionId id_ = 0;
  bool introduced_ = false;
  Counts counts_{};
  std::set<DefectKind> defects_;
};

}  // namespace

std::shared_ptr<PacketHandler> MakePacketLog(LogSink sink, LogDetail detail) {
  return std::make_shared<PacketLog>(std::move(sink), detail);
}

}  // namespace pipecheck
