#include "reference/trace/text_buffer.h"

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

namespace pipecheck::trace {

TextBuffer& TextBuffer::operator<<(double number) {
  return EndAt(fmt::format_to(Room(kLongestNumber), FMT_COMPILE("{}"), number));
}

// The string's capacity doubles. Its size stays near ours, since it fills what it adds with zeros.
void TextBuffer::Grow(std::size_t size) {
  storage_.resize(size_ + size + std::min(size_, kWorthAWrite));
}

TextBuffer& operator<<(TextBuffer& out, JsonString string) {
  const auto needs_escape = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::any_of(string.text, needs_escape))
    return out << nlohmann::json(string.text).dump();
  return out << '"' << string.text << '"';
}

}  // namespace pipecheck::trace
