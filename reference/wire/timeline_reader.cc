// Reads timeline messages: each is a u32 declaration id and that declaration's arguments.
#include "pipecheck/wire/timeline_schema.h"
#include "reference/wire/body_reader.h"
#include "reference/wire/message_kind.h"

namespace pipecheck {
namespace {

// It is final, so the calls to it vanish.
class NoVisitor final : public MessageVisitor {};

}  // namespace

template <typename Visitor>
class TimelineSchema::Reader {
 public:
  using Position = wire::Position;

  Reader(const TimelineSchema& schema, const Frame& frame, Visitor& visitor, Defects& defects)
      : schema_(schema), in_(frame, defects), visitor_(visitor), base_(frame.body_offset()) {}

  bool Run() {
    return in_.frame().order == ByteOrder::kBig ? Run<ByteOrder::kBig>()
                                                : Run<ByteOrder::kLittle>();
  }

 private:
  // Nearly every message is a link, an event or an entity with the standard layout, which needs no
  // loop over its arguments. Its length is a constant, so that the processor can go on to the next
  // without waiting for it.
  template <ByteOrder kOrder>
  bool Run() {
    const std::uint8_t* const body = in_.frame().body.data();
    const Position size = in_.size();
    const std::uint64_t link = PlainId(wire::kRelationshipKind, 40);
    const std::uint64_t short_event = PlainId(wire::kEventKind, 24);
    const std::uint64_t long_event = PlainId(wire::kEventKind, 28);
    const std::uint64_t entity = PlainId(wire::kEntityKind, 12);
    for (Position at = 0; at < size;) {
      const auto u64 = [&](std::size_t field) {
        return Load<std::uint64_t>(body + at + field, kOrder);
      };
      const auto u32 = [&](std::size_t field) {
        return Load<std::uint32_t>(body + at + field, kOrder);
      };
      const Position left = size - at;
      if (left < 4) return Cut(at);
      const std::uint32_t id = u32(0);
      if (id == link && left >= 40) {
        Visit({RelationshipType{u32(4)}, u64(8), u64(16), u64(24), u64(32)}, {base_ + at, 40});
        at += 40;
      } else if (id == short_event && left >= 24) {
        visitor_.OnEvent({u64(4), u32(12), u64(16)}, {base_ + at, 24});
        at += 24;
      } else if (id == long_event && left >= 28) {
        visitor_.OnEvent({u64(4), u64(12), u64(20)}, {base_ + at, 28});
        at += 28;
      } else if (id == entity && left >= 12) {
        visitor_.OnEntity({u64(4)}, {base_ + at, 12});
        at += 12;
      } else {
        const Shape* const shape = schema_.Find(id);
        if (shape == nullptr || !shape->readable) return Undeclared(at, id);
        const auto end = VisitDeclared(*shape, at);
        if (!end) return false;
        at = *end;
      }
    }
    return true;
  }

  // The id of that kind of message, if it has the standard layout and that length. Otherwise a
  // number that is no id.
  std::uint64_t PlainId(std::size_t kind, std::uint32_t length) const {
    const std::optional<std::size_t>& index = schema_.standard_[kind];
    return index && 4 + schema_.shapes_[*index].plain_size == length ? schema_.shapes_[*index].id
                                                                     : ~std::uint64_t{0};
  }

  // Gives the end of the message.
  [[gnu::noinline]] std::optional<Position> VisitDeclared(const Shape& shape,
                                                          const Position start) {
    std::array<std::uint64_t, kMaxFields + 1> f{};
    std::string_view label;
    CustomMessage custom{shape.id};
    Position at = start + 4;
    for (const Argument argument : shape.arguments) {
      if (!in_.Has(at, argument.width == 0 ? 4 : argument.width)) {
        Cut(start);
        return std::nullopt;
      }
      if (argument.width != 0) {
        f[argument.field] = argument.width == 8 ? in_.Get<std::uint64_t>(at) : in_.Word(at);
        if (shape.kind == wire::kCustomKind) custom.arguments.emplace_back(f[argument.field]);
        at += argument.width;
        continue;
      }
      const auto text = in_.String(at, wire::Characters::kAscii);
      if (!text) return std::nullopt;
      if (argument.field != kMaxFields) label = *text;
      if (shape.kind == wire::kCustomKind) custom.arguments.emplace_back(std::string(*text));
      at += wire::BodyReader::StringSize(*text);
    }
    if (at > in_.size()) {
      Cut(start);
      return std::nullopt;
    }
    const MessagePlace place{base_ + start, static_cast<std::uint32_t>(at - start)};
    switch (shape.kind) {
      case wire::kLabelKind:
        visitor_.OnLabel({f[0], label}, place);
        break;
      case wire::kEntityKind:
        visitor_.OnEntity({f[0]}, place);
        break;
      case wire::kEventClassKind:
        visitor_.OnEventClass({f[0], shape.is_old ? std::nullopt : std::optional(f[1])}, place);
        break;
      case wire::kRelationshipKind:
        Visit({static_cast<RelationshipType>(f[0]), f[1], f[2], f[3], f[4]}, place);
        break;
      case wire::kEventKind:
        visitor_.OnEvent({f[0], f[1], f[2]}, place);
        break;
      default:
        visitor_.OnCustom(custom, place);
    }
    return at;
  }

  void Visit(const Relationship& link, MessagePlace place) {
    if (link.type > RelationshipType::kLabel) BadType(link.type, place);
    visitor_.OnRelationship(link, place);
  }

  [[gnu::cold, gnu::noinline]] void BadType(RelationshipType type, MessagePlace place) {
    in_.Report(DefectKind::kRelationshipType, place.offset - base_, place.length,
               "a relationship type from 0 to 3",
               wire::Phrase("It is ", static_cast<std::uint32_t>(type), "."));
  }

  [[gnu::cold, gnu::noinline]] bool Cut(Position at) {
    in_.Report(DefectKind::kCutMessage, at, in_.size() - at, "whole messages",
               wire::Phrase("The body ends ", in_.size() - at, " bytes into a message."),
               kDisagree);
    return false;
  }

  [[gnu::cold, gnu::noinline]] bool Undeclared(Position at, std::uint32_t id) {
    in_.Report(DefectKind::kUndeclaredMessage, at, 4, "the id of a readable declaration",
               wire::Phrase("It is ", id, "."), kDisagree);
    return false;
  }

  static constexpr const char* kDisagree =
      "The messages may disagree with the directory: check its argument types and thread id size.";

  const TimelineSchema& schema_;
  wire::BodyReader in_;
  Visitor& visitor_;
  std::uint64_t base_;
};

bool TimelineSchema::Read(const Frame& frame, MessageVisitor& visitor, Defects& defects) const {
  return Reader<MessageVisitor>(*this, frame, visitor, defects).Run();
}

bool TimelineSchema::Check(const Frame& frame, Defects& defects) const {
  NoVisitor nobody;
  return Reader<NoVisitor>(*this, frame, nobody, defects).Run();
}

}  // namespace pipecheck
