// A timeline directory made ready for reading and writing its messages.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/framer.h"
#include "pipecheck/wire/timeline.h"

namespace pipecheck {

// A label whose text is still in the packet.
struct LabelView {
  Guid guid = 0;
  std::string_view text{};
};

// Where a message lies in the sender's stream.
struct MessagePlace {
  std::uint64_t offset = 0;
  std::uint32_t length = 0;
};

// Receives each message in turn. Only a CustomMessage costs an allocation.
class MessageVisitor {
 public:
  virtual ~MessageVisitor() = default;
  virtual void OnLabel(const LabelView& /*label*/, MessagePlace /*place*/) {}
  virtual void OnEntity(const Entity& /*entity*/, MessagePlace /*place*/) {}
  virtual void OnEventClass(const EventClass& /*event_class*/, MessagePlace /*place*/) {}
  virtual void OnRelationship(const Relationship& /*link*/, MessagePlace /*place*/) {}
  virtual void OnEvent(const Event& /*event*/, MessagePlace /*place*/) {}
  virtual void OnCustom(const CustomMessage& /*message*/, MessagePlace /*place*/) {}
};

// A standard message is recognised by its declaration's name, whatever its id. Its arguments are
// found by name or else by position, and further arguments are skipped.
class TimelineSchema {
 public:
  explicit TimelineSchema(const TimelineDirectory& directory);

  TimelineForm form() const { return form_; }

  // Visits the messages of a 1/1 packet. False if a defect made the rest unreadable.
  bool Read(const Frame& frame, MessageVisitor& visitor, Defects& defects) const;
  // The same with no visitor, which is faster.
  bool Check(const Frame& frame, Defects& defects) const;

  // Appends a message. Throws std::invalid_argument if no declaration fits it.
  void Write(const TimelineMessage& message, ByteOrder order, Bytes& out) const;

  // True for a declaration that has a standard name without that message's arguments.
  static bool IsMisdeclared(const Declaration& declaration);

 private:
  static constexpr std::size_t kMaxFields = 5;
  struct Argument {
    std::uint8_t width = 0;           // 0 for a string.
    std::uint8_t field = kMaxFields;  // Its position in the standard message, if any.
  };
  struct Shape {
    std::uint32_t id = 0;
    std::size_t kind = 0;          // An index into TimelineMessage.
    bool readable = true;          // Every type letter is known.
    bool is_old = false;           // It lacks the last field of its standard message.
    std::uint32_t plain_size = 0;  // Non-zero if it has the standard layout and no string.
    std::vector<Argument> arguments{};
  };
  template <typename Visitor>
  class Reader;

  static Shape Compile(const Declaration& declaration, const TimelineDirectory& directory);
  const Shape* Find(std::uint32_t id) const;

  std::vector<Shape> shapes_;                           // Sorted by id.
  std::array<std::optional<std::size_t>, 5> standard_;  // The first shape of each kind.
  TimelineForm form_ = TimelineForm::kCurrent;
};

}  // namespace pipecheck
