// Structs to JSON and back, from one list of their fields:
//
//   template <typename Io> void Fields(Io& io, Part& part) {
//     io.Required("name", part.name);
//     io.Optional("gap", part.gap);  // Left out while it is zero, empty or false.
//     io.Defaulted("size", part.size);  // Always written, but may be absent when read.
//   }
//
// An enum lists its names by value in `Names(Tag<Enum>)`; other values are numbers. 64-bit integers
// are strings, bytes are hex, and text goes through EscapeBytes. Only .cc files include this.
//
// This file reads and writes the documents of nlohmann/json. Traces are too big for those, so the
// same code is also given a TextBuffer (line_writer.h) and simdjson (reader/line_parser.cc).
#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include "reference/trace/json_value.h"
#include "reference/trace/text.h"

namespace pipecheck::trace {

using JsonOut = nlohmann::ordered_json;
using JsonIn = nlohmann::json;

template <typename T>
struct Tag {};

inline auto Names(Tag<Side> /*tag*/) { return std::array{"target", "host"}; }

inline constexpr int kMaxJsonNesting = 64;

// Throws std::runtime_error, with the place and the cause, for text that is not JSON or is nested
// too deep.
JsonIn ParseJson(std::string_view text);

// What a reader needs of a JSON library.
struct NlohmannDom {
  using Node = const JsonIn&;
  using Handle = std::reference_wrapper<const JsonIn>;  // A Node that can be assigned.

  static JsonValue ValueOf(Node json);
  static bool IsNull(Node json) { return json.is_null(); }
  static void ForEachItem(Node list, auto visit) {
    for (Node item : list) visit(item);
  }
  static void ForEachMember(Node object, auto visit) {
    for (const auto& [key, value] : object.get_ref<const JsonIn::object_t&>())
      visit(std::string_view(key), value);
  }
};

// A value being read, and the way to it from the document's root.
template <typename Dom>
struct BasicJsonPlace {
  typename Dom::Node json;
  const BasicJsonPlace* parent = nullptr;
  std::string_view key{};  // In the parent, unless that is a list.
  std::size_t index = 0;
  bool strict = false;  // A field that nobody asks for is an error.

  JsonValue value() const { return Dom::ValueOf(json); }
  BasicJsonPlace Member(std::string_view name, typename Dom::Node member) const {
    return {member, this, name, 0, strict};
  }

  std::string Path() const {
    if (parent == nullptr) return "";
    const std::string before = parent->Path();
    if (std::holds_alternative<JsonListMark>(parent->value()))
      return before + "[" + std::to_string(index) + "]";
    return before + (before.empty() ? "" : ".") + Shortened(key);
  }
  // Throws std::runtime_error: "uids[2]: expected a number, found true".
  [[noreturn]] void Refuse(std::string_view expected) const {
    RefuseValue(Path(), expected, value());
  }

  template <typename T>
  T Expect(const char* expected) const {
    const JsonValue found = value();
    if (!std::holds_alternative<T>(found)) Refuse(expected);
    return std::get<T>(found);
  }
  std::uint64_t Unsigned(std::uint64_t max) const {
    const std::optional<std::uint64_t> number = AsUnsigned(value());
    if (!number || *number > max) Refuse("a whole number from 0 to " + std::to_string(max));
    return *number;
  }
  std::uint64_t NameOrNumber(std::span<const char* const> names, std::uint64_t max) const {
    const JsonValue found = value();
    if (const auto position = PositionAmong(names, found)) return *position;
    if (max == 0 || !IsNumeric(found)) Refuse(OneOf(names));
    return Unsigned(max);
  }
};
using JsonPlace = BasicJsonPlace<NlohmannDom>;

template <typename T>
JsonOut ToJson(const T& value);
template <typename Dom = NlohmannDom, typename T>
void FromJson(const BasicJsonPlace<Dom>& place, T& value);

class FieldWriter {
 public:
  static constexpr bool kReads = false;

  template <typename T>
  void Required(const char* name, const T& value) {
    json[name] = ToJson(value);
  }
  template <typename T>
  void Optional(const char* name, const T& value) {
    if (!(value == T{})) Required(name, value);
  }
  template <typename T>
  void Defaulted(const char* name, const T& value) {
    Required(name, value);
  }

  JsonOut json = JsonOut::object();
};

template <typename Dom>
class BasicFieldReader {
 public:
  using Place = BasicJsonPlace<Dom>;
  static constexpr bool kReads = true;

  explicit BasicFieldReader(const Place& place) : place_(place) {
    place.template Expect<JsonObjectMark>("an object");
  }

  template <typename T>
  void Required(std::string_view name, T& value) {
    FromJson(Get(name), value);
  }
  template <typename T>
  void Optional(std::string_view name, T& value) {
    if (const auto field = Find(name)) FromJson(place_.Member(name, *field), value);
  }
  template <typename T>
  void Defaulted(std::string_view name, T& value) {
    Optional(name, value);
  }

  bool Has(std::string_view name) { return Find(name).has_value(); }
  Place Get(std::string_view name) {
    const auto field = Find(name);
    if (!field) Complain(name, "this field is missing");
    return place_.Member(name, *field);
  }
  // In a strict place, refuses a field that was not asked for.
  void Finish() const {
    if (!place_.strict) return;
    std::size_t position = 0;
    Dom::ForEachMember(place_.json, [&](std::string_view key, typename Dom::Node /*member*/) {
      if (position >= kMostFields || !asked_[position++]) Complain(key, "there is no such field");
    });
  }

 private:
  static constexpr std::size_t kMostFields = 64;  // More than any struct has.

  // A null counts as absent. Of several with one name, the last counts.
  std::optional<typename Dom::Handle> Find(std::string_view name) {
    std::optional<typename Dom::Handle> found;
    std::size_t position = 0;
    Dom::ForEachMember(place_.json, [&](std::string_view key, typename Dom::Node member) {
      // Many names have the same length, and comparing all of one takes a call.
      if (key.starts_with(name.front()) && key == name) {
        found = member;
        if (position < kMostFields) asked_[position] = true;
      }
      ++position;
    });
    if (found && Dom::IsNull(*found)) found.reset();
    return found;
  }

  [[noreturn]] void Complain(std::string_view name, const char* why) const {
    throw std::runtime_error(place_.Member(name, place_.json).Path() + ": " + why);
  }

  const Place& place_;
  std::bitset<kMostFields> asked_;  // By position.
};
using FieldReader = BasicFieldReader<NlohmannDom>;

template <typename T>
concept JsonOptional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept JsonDuration = requires {
  typename T::period;
};
template <typename T>
concept JsonList = requires(T list) {
  list.insert(list.end(), *list.begin());
};
template <typename T>
concept JsonCustom = requires(const T& value) {
  CustomToJson(Tag<T>{}, value);
};

// Decides the JSON form of a value, and gives it to one function of `out`.
template <typename Out, typename T>
void WriteJson(Out& out, const T& value) {
  if constexpr (JsonCustom<T>) {
    out.Other(CustomToJson(Tag<T>{}, value));
  } else if constexpr (std::is_same_v<T, const char*>) {
    out.Word(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.String(EscapeBytes(value));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    out.Word(ToHex(value));
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    out.Digits(value);
  } else if constexpr (std::is_same_v<T, double>) {
    std::isfinite(value) ? out.Other(value) : out.Word(std::to_string(value));
  } else if constexpr (std::is_integral_v<T>) {
    out.Integer(value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = Names(Tag<T>{});
    const auto number = static_cast<std::size_t>(value);
    number < names.size() ? out.Word(names[number]) : out.Integer(number);
  } else if constexpr (JsonDuration<T>) {
    out.Digits(static_cast<std::uint64_t>(value.count()));
  } else if constexpr (JsonOptional<T>) {
    value ? WriteJson(out, *value) : out.Other(nullptr);
  } else if constexpr (JsonList<T>) {
    out.List(value);
  } else {
    out.Object(const_cast<T&>(value));  // A writer only reads it.
  }
}

struct DocumentWriter {
  void String(std::string text) { json = std::move(text); }
  void Word(std::string_view text) { json = text; }  // A string that needs no escapes.
  void Digits(std::uint64_t number) { json = std::to_string(number); }
  void Integer(auto number) { json = number; }  // Or a bool.
  void Other(JsonOut other) { json = std::move(other); }
  void List(const auto& items) {
    json = JsonOut::array();
    for (const auto& item : items) json.push_back(ToJson(item));
  }
  void Object(auto& object) {
    FieldWriter writer;
    Fields(writer, object);
    json = std::move(writer.json);
  }

  JsonOut json;
};

template <typename T>
JsonOut ToJson(const T& value) {
  DocumentWriter writer;
  WriteJson(writer, value);
  return std::move(writer.json);
}

template <typename Dom, typename T>
void FromJson(const BasicJsonPlace<Dom>& place, T& value) {
  if constexpr (JsonCustom<T>) {
    CustomFromJson(place, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = UnescapeBytes(place.template Expect<std::string_view>("a string"));
  } else if constexpr (std::is_same_v<T, Bytes>) {
    constexpr const char* kExpected = "pairs of hex digits";
    auto bytes = FromHex(place.template Expect<std::string_view>(kExpected));
    if (!bytes) place.Refuse(kExpected);
    value = std::move(*bytes);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = place.template Expect<bool>("true or false");
  } else if constexpr (std::is_same_v<T, double>) {
    const std::optional<double> real = AsReal(place.value());
    if (!real) place.Refuse("a number");
    value = *real;
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(place.Unsigned(std::numeric_limits<T>::max()));
  } else if constexpr (std::is_enum_v<T>) {
    // Only the wire's own enums, which are wider than a byte, may hold values without a name.
    const std::uint64_t max =
        sizeof(T) > 1 ? std::numeric_limits<std::underlying_type_t<T>>::max() : 0;
    value = static_cast<T>(place.NameOrNumber(Names(Tag<T>{}), max));
  } else if constexpr (JsonDuration<T>) {
    value = T(place.Unsigned(std::numeric_limits<typename T::rep>::max()));
  } else if constexpr (JsonOptional<T>) {
    if (!Dom::IsNull(place.json)) FromJson(place, value.emplace());
  } else if constexpr (JsonList<T>) {
    place.template Expect<JsonListMark>("a list");
    value.clear();
    std::size_t index = 0;
    Dom::ForEachItem(place.json, [&](typename Dom::Node json) {
      typename T::value_type item{};
      FromJson(BasicJsonPlace<Dom>{json, &place, {}, index++, place.strict}, item);
      value.insert(value.end(), std::move(item));
    });
  } else {
    BasicFieldReader<Dom> reader(place);
    Fields(reader, value);
    reader.Finish();
  }
}

}  // namespace pipecheck::trace
