#include "reference/trace/json_fields.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pipecheck::trace {
namespace {

constexpr std::size_t kMaxQuoted = 60;
constexpr int kMaxNesting = 64;

// True if all of `text` is one number.
template <typename T, typename... Base>
bool ParseWhole(std::string_view text, T& value, Base... base) {
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size();
}

std::string Shorten(std::string text, std::size_t size) {
  return text.size() > size ? text.substr(0, size) + "..." : std::move(text);
}

// The parser has no such limit, and spends some hundred bytes on each open bracket.
void CheckNesting(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > kMaxNesting) {
      throw std::runtime_error(fmt::format("it is nested more than {} deep", kMaxNesting));
    }
  }
}

}  // namespace

JsonIn ParseJson(std::string_view text) {
  CheckNesting(text);
  try {
    return JsonIn::parse(text);
  } catch (const JsonIn::exception& error) {
    std::string_view what = error.what();
    what.remove_prefix(what.find("] ") + 2);  // The library's own error number.
    constexpr std::string_view kFirstLine = "parse error at line 1, ";  // Callers count lines.
    if (what.starts_with(kFirstLine)) what.remove_prefix(kFirstLine.size());
    throw std::runtime_error("not JSON: " + Shorten(std::string(what), 4 * kMaxQuoted));
  }
}

std::string JsonPlace::Path() const {
  if (parent == nullptr) return "";
  const std::string before = parent->Path();
  if (parent->json.is_array()) return fmt::format("{}[{}]", before, index);
  return fmt::format("{}{}{}", before, before.empty() ? "" : ".", key);
}

void JsonPlace::Refuse(std::string_view expected) const {
  const std::string found = json.is_array()    ? "a list"
                            : json.is_object() ? "an object"
                                               : Shorten(json.dump(), kMaxQuoted);
  throw std::runtime_error(
      fmt::format("{}{}expected {}, found {}", Path(), parent ? ": " : "", expected, found));
}

std::uint64_t JsonPlace::Unsigned(std::uint64_t max) const {
  std::uint64_t value = 0;
  bool read = false;
  if (json.is_number_unsigned()) {
    value = json.get<std::uint64_t>();
    read = true;
  } else if (json.is_number_float()) {
    const auto real = json.get<double>();
    read = real >= 0 && real < 0x1p53 && real == std::floor(real);  // Larger ones lost digits.
    if (read) value = static_cast<std::uint64_t>(real);
  } else if (json.is_string()) {
    const std::string_view text = Trim(json.get_ref<const std::string&>());
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    read = ParseWhole(text.substr(hex ? 2 : 0), value, hex ? 16 : 10);
  }
  if (!read || value > max) Refuse(fmt::format("a whole number from 0 to {}", max));
  return value;
}

double JsonPlace::Real() const {
  if (json.is_number()) return json.get<double>();
  double value = 0;
  if (!json.is_string() || !ParseWhole(Trim(json.get_ref<const std::string&>()), value)) {
    Refuse("a number");
  }
  return value;
}

std::optional<std::size_t> JsonPlace::Among(std::span<const char* const> names) const {
  if (!json.is_string()) return std::nullopt;
  const std::string text(Trim(json.get_ref<const std::string&>()));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (strcasecmp(names[i], text.c_str()) == 0) return i;
  }
  return std::nullopt;
}

std::uint64_t JsonPlace::NameOrNumber(std::span<const char* const> names, std::uint64_t max) const {
  if (const auto position = Among(names)) return *position;
  std::uint64_t number = 0;
  const bool numeric = json.is_number() ||
                       (json.is_string() && ParseWhole(json.get_ref<const std::string&>(), number));
  if (max == 0 || !numeric) Refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  return Unsigned(max);
}

FieldReader::FieldReader(const JsonPlace& place) : place_(place) {
  if (!place.json.is_object()) place.Refuse("an object");
}

bool FieldReader::Has(const char* name) {
  asked_.emplace_back(name);
  const auto found = place_.json.find(name);
  return found != place_.json.end() && !found->is_null();
}

JsonPlace FieldReader::Get(const char* name) {
  if (!Has(name)) {
    throw std::runtime_error(place_.Member(name, place_.json).Path() + ": this field is missing");
  }
  return place_.Member(name, place_.json[name]);
}

void FieldReader::Finish() const {
  if (!place_.strict) return;
  for (auto field = place_.json.begin(); field != place_.json.end(); ++field) {
    if (std::find(asked_.begin(), asked_.end(), field.key()) != asked_.end()) continue;
    const std::string key = Shorten(field.key(), kMaxQuoted);
    throw std::runtime_error(place_.Member(key, *field).Path() + ": there is no such field");
  }
}

}  // namespace pipecheck::trace
