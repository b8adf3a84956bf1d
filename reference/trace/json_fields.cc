#include "reference/trace/json_fields.h"

#include <fmt/format.h>

namespace pipecheck::trace {
namespace {

constexpr std::size_t kLongestCause = 240;

// The place of the quote that ends a string, or the size.
std::size_t EndOfString(std::string_view text, std::size_t opening) {
  for (std::size_t at = opening; (at = text.find('"', at + 1)) != std::string_view::npos;) {
    const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at;
  }
  return text.size();
}

// The parser has no such limit, and spends some hundred bytes on each open bracket.
void CheckNesting(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size() && depth >= 0; ++i) {
    const char c = text[i];
    if (c == '"') i = EndOfString(text, i);
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > kMaxJsonNesting) {
      throw std::runtime_error(fmt::format("it is nested more than {} deep", kMaxJsonNesting));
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
    throw std::runtime_error("not JSON: " + Shortened(what, kLongestCause));
  }
}

JsonValue NlohmannDom::ValueOf(Node json) {
  if (json.is_string()) return std::string_view(json.get_ref<const std::string&>());
  if (json.is_object()) return JsonObjectMark{};
  if (json.is_array()) return JsonListMark{};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number()) return json.get<std::int64_t>();
  return nullptr;
}

}  // namespace pipecheck::trace
