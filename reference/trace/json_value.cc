#include "reference/trace/json_value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "reference/trace/text.h"

namespace pipecheck::trace {
namespace {

// Nothing unless all of `text` is one number.
template <typename T, int... kBase>
[[gnu::always_inline]] inline std::optional<T> ParseWhole(std::string_view text) {
  T value{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value, kBase...);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool IsSpelledAs(const char* name, std::string_view text) {
  for (const char c : text) {
    if (*name == '\0' || (*name != c && Lower(*name) != Lower(c))) return false;
    ++name;
  }
  return *name == '\0';
}

struct Quotation {
  std::string operator()(JsonListMark /*list*/) const { return "a list"; }
  std::string operator()(JsonObjectMark /*object*/) const { return "an object"; }
  std::string operator()(auto scalar) const { return Shortened(nlohmann::json(scalar).dump()); }
};

}  // namespace

std::optional<std::uint64_t> AsUnsigned(const JsonValue& value) {
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return *number;
  if (const auto* string = std::get_if<std::string_view>(&value)) {
    if (const auto plain = ParseWhole<std::uint64_t, 10>(*string)) return plain;
    const std::string_view text = Trim(*string);
    return text.starts_with("0x") || text.starts_with("0X")
               ? ParseWhole<std::uint64_t, 16>(text.substr(2))
               : ParseWhole<std::uint64_t, 10>(text);
  }
  const auto* real = std::get_if<double>(&value);
  // Larger ones lost digits.
  if (real && *real >= 0 && *real < 0x1p53 && *real == std::floor(*real))
    return static_cast<std::uint64_t>(*real);
  return std::nullopt;
}

std::optional<double> AsReal(const JsonValue& value) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*number);
  if (const auto* number = std::get_if<std::int64_t>(&value)) return static_cast<double>(*number);
  const auto* text = std::get_if<std::string_view>(&value);
  return text ? ParseWhole<double>(Trim(*text)) : std::nullopt;
}

bool IsNumeric(const JsonValue& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  return text ? ParseWhole<std::uint64_t, 10>(*text).has_value() : AsReal(value).has_value();
}

std::optional<std::size_t> PositionAmong(std::span<const char* const> names,
                                         const JsonValue& value) {
  const auto* string = std::get_if<std::string_view>(&value);
  if (string == nullptr) return std::nullopt;
  const std::string_view text = Trim(*string);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (IsSpelledAs(names[i], text)) return i;
  }
  return std::nullopt;
}

std::string OneOf(std::span<const char* const> names) {
  return fmt::format("one of {}", fmt::join(names, ", "));
}

std::string Shortened(std::string_view text, std::size_t size) {
  return std::string(text.substr(0, size)) + (text.size() > size ? "..." : "");
}

void RefuseValue(const std::string& path, std::string_view expected, const JsonValue& found) {
  throw std::runtime_error(fmt::format("{}{}expected {}, found {}", path, path.empty() ? "" : ": ",
                                       expected, std::visit(Quotation(), found)));
}

}  // namespace pipecheck::trace
