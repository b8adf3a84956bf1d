// Matches declarations with the standard messages, and writes messages.
#include "pipecheck/wire/timeline_schema.h"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "reference/wire/body_reader.h"
#include "reference/wire/message_kind.h"

namespace pipecheck {
namespace {

struct StandardMessage {
  std::string_view name;
  std::string_view types;
  std::size_t required;  // The old form lacks the rest.
  std::array<std::string_view, 5> arguments;
};

constexpr std::array<StandardMessage, wire::kCustomKind> kStandardMessages = {{
    {"declareLabel", "ps", 2, {"guid", "value"}},
    {"declareEntity", "p", 1, {"guid"}},
    {"declareEventClass", "pp", 1, {"guid", "nameGuid"}},
    {"declareRelationship",
     "Ipppp",
     4,
     {"relationshipType", "relationshipGuid", "headGuid", "tailGuid", "attributeGuid"}},
    {"declareEvent", "@tp", 3, {"timestamp", "threadId", "eventGuid"}},
}};

std::size_t KindNamed(std::string_view name) {
  return static_cast<std::size_t>(
      std::ranges::find(kStandardMessages, name, &StandardMessage::name) -
      kStandardMessages.begin());
}

// For each field of a standard message that is present, the index of its argument.
struct Matches {
  std::span<const std::size_t> found() const { return std::span(indexes).first(count); }

  std::array<std::size_t, 5> indexes{};
  std::size_t count = 0;
};

// The index of the first argument of that name, or else the number of arguments.
std::size_t ArgumentNamed(std::string_view name, const Declaration& declaration) {
  std::string_view rest = declaration.arguments;
  for (std::size_t index = 0; index < declaration.types.size() && !rest.empty(); ++index) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    if (rest.substr(0, comma) == name) return index;
    rest.remove_prefix(std::min(comma + 1, rest.size()));
  }
  return declaration.types.size();
}

Matches MatchArguments(const StandardMessage& standard, const Declaration& declaration) {
  Matches by_name;
  Matches by_position;
  for (std::size_t field = 0; field < standard.types.size(); ++field) {
    const auto add_if_it_fits = [&](Matches& matches, std::size_t index) {
      if (matches.count == field && index < declaration.types.size() &&
          declaration.types[index] == standard.types[field]) {
        matches.indexes[matches.count++] = index;
      }
    };
    add_if_it_fits(by_name, ArgumentNamed(standard.arguments[field], declaration));
    add_if_it_fits(by_position, field);
  }
  const Matches& best = by_name.count >= by_position.count ? by_name : by_position;
  return best.count >= standard.required ? best : Matches{};
}

struct FieldValues {
  std::array<std::uint64_t, 6> numbers{};  // The last is the 0 for an argument that is no field.
  std::string_view text{};
};

FieldValues FieldsOf(const Label& m) { return {{m.guid}, m.text}; }
FieldValues FieldsOf(const Entity& m) { return {{m.guid}}; }
FieldValues FieldsOf(const EventClass& m) { return {{m.guid, m.name.value_or(0)}}; }
FieldValues FieldsOf(const Event& m) { return {{m.timestamp, m.thread, m.guid}}; }
FieldValues FieldsOf(const CustomMessage& /*m*/) { return {}; }
FieldValues FieldsOf(const Relationship& m) {
  return {{static_cast<std::uint32_t>(m.type), m.guid, m.head, m.tail, m.attribute}};
}

// Returns the address after the number.
std::uint8_t* StoreNumber(std::uint8_t* to, std::uint8_t width, std::uint64_t number,
                          ByteOrder order) {
  if (width == 8) return Store(to, number, order);
  if (number > 0xffffffff)
    throw std::invalid_argument(wire::Phrase(number, " does not fit the 4 bytes declared for it"));
  return Store(to, static_cast<std::uint32_t>(number), order);
}

void AppendArgument(std::uint8_t width, std::uint64_t number, std::string_view text,
                    ByteOrder order, Bytes& out) {
  if (width == 0) return wire::AppendString(out, text, order);
  out.resize(out.size() + width);
  StoreNumber(&out[out.size() - width], width, number, order);
}

}  // namespace

bool TimelineSchema::IsMisdeclared(const Declaration& declaration) {
  const std::size_t kind = KindNamed(declaration.name);
  return kind != wire::kCustomKind &&
         MatchArguments(kStandardMessages[kind], declaration).count == 0;
}

TimelineSchema::Shape TimelineSchema::Compile(const Declaration& declaration,
                                              const TimelineDirectory& directory) {
  Shape shape{.id = declaration.id, .kind = KindNamed(declaration.name)};
  shape.arguments.reserve(declaration.types.size());
  for (const char letter : declaration.types) {
    std::uint8_t width = 0;
    if (letter == 'p') width = directory.pointer_size;
    if (letter == 't') width = directory.thread_id_size;
    if (letter == 'I' || letter == 'i' || letter == 'F') width = 4;
    if (letter == '@' || letter == 'L' || letter == 'l') width = 8;
    shape.readable = shape.readable && (letter == 's' || width == 4 || width == 8);
    shape.arguments.push_back({width});
  }
  if (shape.kind == wire::kCustomKind) return shape;

  const StandardMessage& standard = kStandardMessages[shape.kind];
  const Matches matches = MatchArguments(standard, declaration);
  const std::span<const std::size_t> matched = matches.found();
  if (matched.empty()) shape.kind = wire::kCustomKind;
  for (std::uint8_t field = 0; const std::size_t index : matched)
    shape.arguments[index].field = field++;
  shape.is_old = !matched.empty() && matched.size() < standard.types.size();
  if (shape.readable && shape.kind != wire::kLabelKind && directory.pointer_size == 8 &&
      declaration.types == standard.types && std::ranges::is_sorted(matched)) {
    for (const Argument argument : shape.arguments) shape.plain_size += argument.width;
  }
  return shape;
}

TimelineSchema::TimelineSchema(const TimelineDirectory& directory) {
  shapes_.reserve(directory.declarations.size());
  for (const Declaration& declaration : directory.declarations) {
    shapes_.push_back(Compile(declaration, directory));
    if (shapes_.back().is_old) form_ = TimelineForm::kOld;
  }
  std::ranges::stable_sort(shapes_, {}, &Shape::id);
  const auto same_id = [](const Shape& a, const Shape& b) { return a.id == b.id; };
  shapes_.erase(std::unique(shapes_.begin(), shapes_.end(), same_id), shapes_.end());
  for (std::size_t i = shapes_.size(); i-- > 0;) {
    if (shapes_[i].kind != wire::kCustomKind) standard_[shapes_[i].kind] = i;
  }
}

const TimelineSchema::Shape* TimelineSchema::Find(std::uint32_t id) const {
  const auto found = std::ranges::lower_bound(shapes_, id, {}, &Shape::id);
  return found != shapes_.end() && found->id == id ? &*found : nullptr;
}

void TimelineSchema::Write(const TimelineMessage& message, ByteOrder order, Bytes& out) const {
  const auto* custom = std::get_if<CustomMessage>(&message);
  const Shape* shape = custom != nullptr ? Find(custom->id) : nullptr;
  if (custom == nullptr && standard_[message.index()])
    shape = &shapes_[*standard_[message.index()]];
  if (shape == nullptr || !shape->readable ||
      (custom != nullptr && custom->arguments.size() != shape->arguments.size())) {
    throw std::invalid_argument("no declaration of the timeline directory fits this message");
  }
  const FieldValues fields = std::visit([](const auto& m) { return FieldsOf(m); }, message);
  if (custom == nullptr && shape->plain_size != 0) {
    std::array<std::uint8_t, 4 + 8 * kMaxFields> bytes;
    std::uint8_t* end = Store(bytes.data(), shape->id, order);
    for (const Argument argument : shape->arguments)
      end = StoreNumber(end, argument.width, fields.numbers[argument.field], order);
    out.insert(out.end(), bytes.data(), end);
    return;
  }
  Append(out, shape->id, order);
  for (std::size_t i = 0; const Argument argument : shape->arguments) {
    if (custom == nullptr) {
      AppendArgument(argument.width, fields.numbers[argument.field],
                     argument.field == kMaxFields ? "" : fields.text, order, out);
      continue;
    }
    const auto* number = std::get_if<std::uint64_t>(&custom->arguments[i]);
    const auto* text = std::get_if<std::string>(&custom->arguments[i++]);
    if ((text != nullptr) != (argument.width == 0)) {
      throw std::invalid_argument(
          wire::Phrase("argument ", i, " of message ", shape->id, " is not of its declared type"));
    }
    AppendArgument(argument.width, number ? *number : 0, text ? *text : std::string_view(), order,
                   out);
  }
}

}  // namespace pipecheck
