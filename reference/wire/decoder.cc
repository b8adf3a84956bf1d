#include "reference/wire/decoder.h"

#include "reference/wire/codecs.h"

namespace pipecheck {
namespace {

// False if the body should not be read as its type says.
bool CheckHeader(const Frame& frame, Side sender, Defects& defects) {
  const auto report = [&](DefectKind kind, std::uint64_t at, std::string expected,
                          std::string actual) {
    defects.push_back({kind, frame.offset + at, 4, std::move(expected), std::move(actual)});
  };
  if (frame.header_bits != 0) {
    const bool stream_id = FamilyOf(frame.type) == 1 && frame.header_bits <= 0xff;
    const std::uint32_t word = static_cast<std::uint32_t>(frame.type) | frame.header_bits;
    report(stream_id ? DefectKind::kStreamId : DefectKind::kReservedHeaderBits, 0,
           stream_id ? "stream id 0" : "zero in bits 15 to 0 of the header's first word",
           wire::Phrase("The first word is ", wire::Hex{word}, "."));
    if (IsKnown(PacketType{__builtin_bswap32(word)})) {
      defects.back().hint = "The header seems to be in the other byte order.";
      return false;
    }
  }
  if (FamilyOf(frame.type) == 1 && Load<std::uint32_t>(&frame.bytes[4], frame.order) >> 24 != 0) {
    report(DefectKind::kSequenceNumber, 4, "zero in bit 24 of the header's second word",
           "The sequence flag is set.");
  }
  if (IsSentBy(frame.type, sender)) return true;
  report(IsKnown(frame.type) ? DefectKind::kWrongSender : DefectKind::kUnknownType, 0,
         sender == Side::kTarget ? "a packet that targets send" : "a packet that hosts send",
         wire::Phrase("It is ", NameOf(frame.type), "."));
  return false;
}

class MessageCollector : public MessageVisitor {
 public:
  void OnLabel(const LabelView& m, MessagePlace /*place*/) override {
    Add(Label{m.guid, std::string(m.text)});
  }
  void OnEntity(const Entity& m, MessagePlace /*place*/) override { Add(m); }
  void OnEventClass(const EventClass& m, MessagePlace /*place*/) override { Add(m); }
  void OnRelationship(const Relationship& m, MessagePlace /*place*/) override { Add(m); }
  void OnEvent(const Event& m, MessagePlace /*place*/) override { Add(m); }
  void OnCustom(const CustomMessage& m, MessagePlace /*place*/) override { Add(m); }

  TimelineMessages packet;

 private:
  template <typename Message>
  void Add(Message&& message) {
    packet.messages.emplace_back(std::forward<Message>(message));
  }
};

template <class Command>
std::optional<Packet> DecodeEmpty(wire::BodyReader& in) {
  if (in.size() == 0) return Command{};
  in.ReportLength("an empty body", in.size() == kHeaderSize
                                       ? "The length is 8 too long: it seems to include the header."
                                       : "");
  return std::nullopt;
}

bool HasSchema(const TimelineSchema* schema, const Frame& frame, Defects& defects) {
  if (schema != nullptr) return true;
  defects.push_back({DefectKind::kNoTimelineDirectory, frame.offset, kHeaderSize,
                     "a timeline directory (1/0) before any messages", "None has come."});
  return false;
}

}  // namespace

Packet Decoder::Decode(const Frame& frame, Defects& defects, Layout* layout) {
  const Layout header{.header_bits = frame.header_bits, .sequence = frame.sequence};
  if (layout != nullptr) *layout = header;
  if (CheckHeader(frame, sender_, defects)) {
    if (auto packet = DecodeBody(frame, defects, layout)) return std::move(*packet);
  }
  if (layout != nullptr) *layout = header;
  return RawPacket{frame.type, {frame.body.begin(), frame.body.end()}};
}

bool Decoder::VisitMessages(const Frame& frame, MessageVisitor& visitor, Defects& defects) const {
  return CheckHeader(frame, sender_, defects) && HasSchema(schema(), frame, defects) &&
         schema_->Read(frame, visitor, defects);
}

bool Decoder::CheckMessages(const Frame& frame, Defects& defects) const {
  return CheckHeader(frame, sender_, defects) && HasSchema(schema(), frame, defects) &&
         schema_->Check(frame, defects);
}

std::optional<Packet> Decoder::DecodeBody(const Frame& frame, Defects& defects, Layout* layout) {
  wire::BodyReader in(frame, defects);
  switch (frame.type) {
    case PacketType::kMetadata:
      return wire::DecodeMetadata(in, layout);
    case PacketType::kAcknowledgement:
      return DecodeEmpty<Acknowledgement>(in);
    case PacketType::kCounterDirectory:
      return wire::DecodeCounterDirectory(frame, defects, layout);
    case PacketType::kDirectoryRequest:
      return DecodeEmpty<DirectoryRequest>(in);
    case PacketType::kPeriodicSelection:
      return wire::DecodePeriodicSelection(in);
    case PacketType::kJobSelection:
      return wire::DecodeJobSelection(in);
    case PacketType::kActivateTimeline:
      return DecodeEmpty<ActivateTimeline>(in);
    case PacketType::kDeactivateTimeline:
      return DecodeEmpty<DeactivateTimeline>(in);
    case PacketType::kPeriodicCapture:
      return wire::DecodePeriodicCapture(in);
    case PacketType::kPreJobCapture:
      return wire::DecodeJobCapture(in, JobPhase::kBefore);
    case PacketType::kPostJobCapture:
      return wire::DecodeJobCapture(in, JobPhase::kAfter);
    case PacketType::kTimelineDirectory: {
      auto directory = wire::DecodeTimelineDirectory(in, layout);
      if (directory && schema_.emplace(*directory).form() == TimelineForm::kOld) {
        in.Report(DefectKind::kOldForm, 0, in.size(),
                  "event classes with names, and relationships with attributes",
                  "The timeline has the older form, of Arm NN 20.05 and earlier.");
      }
      return directory;
    }
    case PacketType::kTimelineMessages:
      break;
  }
  MessageCollector collector;
  if (!HasSchema(schema(), frame, defects) || !schema_->Read(frame, collector, defects))
    return std::nullopt;
  return std::move(collector.packet);
}

}  // namespace pipecheck
