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
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include "reference/trace/text.h"

namespace pipecheck::trace {

using JsonOut = nlohmann::ordered_json;
using JsonIn = nlohmann::json;

template <typename T>
struct Tag {};

inline auto Names(Tag<Side> /*tag*/) { return std::array{"target", "host"}; }

// Throws std::runtime_error, with the place and the cause, for text that is not JSON or is nested
// more than 64 deep.
JsonIn ParseJson(std::string_view text);

// A value being read, and the way to it from the document's root.
struct JsonPlace {
  const JsonIn& json;
  const JsonPlace* parent = nullptr;
  std::string_view key{};  // In the parent, unless that is a list.
  std::size_t index = 0;
  bool strict = false;  // A field that nobody asks for is an error.

  JsonPlace Member(std::string_view name, const JsonIn& value) const {
    return {value, this, name, 0, strict};
  }
  std::string Path() const;
  // Throws std::runtime_error: "uids[2]: expected a number, found true".
  [[noreturn]] void Refuse(std::string_view expected) const;

  // From a number, or a string in decimal or with 0x.
  std::uint64_t Unsigned(std::uint64_t max) const;
  double Real() const;
  // Its position among `names`, in any letter case.
  std::optional<std::size_t> Among(std::span<const char* const> names) const;
  std::uint64_t NameOrNumber(std::span<const char* const> names, std::uint64_t max) const;
};

template <typename T>
JsonOut ToJson(const T& value);
template <typename T>
void FromJson(const JsonPlace& place, T& value);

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

class FieldReader {
 public:
  static constexpr bool kReads = true;

  explicit FieldReader(const JsonPlace& place);

  template <typename T>
  void Required(const char* name, T& value) {
    FromJson(Get(name), value);
  }
  template <typename T>
  void Optional(const char* name, T& value) {
    if (Has(name)) Required(name, value);
  }
  template <typename T>
  void Defaulted(const char* name, T& value) {
    Optional(name, value);
  }

  // A null counts as absent.
  bool Has(const char* name);
  JsonPlace Get(const char* name);
  // In a strict place, refuses a field that was not asked for.
  void Finish() const;

 private:
  const JsonPlace& place_;
  std::vector<std::string_view> asked_;
};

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

template <typename T>
JsonOut ToJson(const T& value) {
  if constexpr (JsonCustom<T>) {
    return CustomToJson(Tag<T>{}, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return EscapeBytes(value);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    return ToHex(value);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return std::to_string(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::isfinite(value) ? JsonOut(value) : JsonOut(std::to_string(value));
  } else if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = Names(Tag<T>{});
    const auto number = static_cast<std::size_t>(value);
    if (number < names.size()) return names[number];
    return number;
  } else if constexpr (JsonDuration<T>) {
    return ToJson(static_cast<std::uint64_t>(value.count()));
  } else if constexpr (JsonOptional<T>) {
    return value ? ToJson(*value) : JsonOut();
  } else if constexpr (JsonList<T>) {
    JsonOut list = JsonOut::array();
    for (const auto& item : value) list.push_back(ToJson(item));
    return list;
  } else {
    FieldWriter writer;
    Fields(writer, const_cast<T&>(value));  // A writer only reads it.
    return std::move(writer.json);
  }
}

template <typename T>
void FromJson(const JsonPlace& place, T& value) {
  const JsonIn& json = place.json;
  if constexpr (JsonCustom<T>) {
    CustomFromJson(place, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!json.is_string()) place.Refuse("a string");
    value = UnescapeBytes(json.get_ref<const std::string&>());
  } else if constexpr (std::is_same_v<T, Bytes>) {
    auto bytes = json.is_string() ? FromHex(json.get_ref<const std::string&>()) : std::nullopt;
    if (!bytes) place.Refuse("pairs of hex digits");
    value = std::move(*bytes);
  } else if constexpr (std::is_same_v<T, bool>) {
    if (!json.is_boolean()) place.Refuse("true or false");
    value = json.get<bool>();
  } else if constexpr (std::is_same_v<T, double>) {
    value = place.Real();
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
    if (!json.is_null()) FromJson(place, value.emplace());
  } else if constexpr (JsonList<T>) {
    if (!json.is_array()) place.Refuse("a list");
    value.clear();
    for (std::size_t i = 0; i < json.size(); ++i) {
      typename T::value_type item{};
      FromJson({json[i], &place, {}, i, place.strict}, item);
      value.insert(value.end(), std::move(item));
    }
  } else {
    FieldReader reader(place);
    Fields(reader, value);
    reader.Finish();
  }
}

}  // namespace pipecheck::trace
