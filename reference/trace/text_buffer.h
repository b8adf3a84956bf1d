// Collects output that has millions of lines. A literal costs a comparison and a few stores here,
// where std::string and {fmt} make a call for each piece.
#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

namespace pipecheck::trace {

// Written as 0x1f.
struct Hex {
  std::uint64_t value;
};

class TextBuffer {
 public:
  static constexpr std::size_t kWorthAWrite = std::size_t{64} << 10;

  [[gnu::always_inline]] TextBuffer& operator<<(std::string_view text) {
    return EndAt(std::copy(text.begin(), text.end(), Room(text.size())));
  }
  [[gnu::always_inline]] TextBuffer& operator<<(char c) { return *this << std::string_view(&c, 1); }
  template <std::integral Number>
  TextBuffer& operator<<(Number number) {
    char* const to = Room(kLongestNumber);
    return EndAt(std::to_chars(to, to + kLongestNumber, number).ptr);
  }
  TextBuffer& operator<<(Hex number) {
    char* const to = (*this << "0x").Room(kLongestNumber);
    return EndAt(std::to_chars(to, to + kLongestNumber, number.value, 16).ptr);
  }
  // With the fewest digits that give it back.
  TextBuffer& operator<<(double number);

  std::string_view view() const { return {storage_.data(), size_}; }
  std::size_t size() const { return size_; }
  void Clear() { size_ = 0; }
  // Leaves the buffer empty.
  void MoveTo(std::ostream& out) {
    out << view();
    Clear();
  }

 private:
  static constexpr std::size_t kLongestNumber = 32;

  [[gnu::always_inline]] char* Room(std::size_t size) {
    if (storage_.size() - size_ < size) Grow(size);
    return storage_.data() + size_;
  }
  [[gnu::always_inline]] TextBuffer& EndAt(const char* end) {
    size_ = static_cast<std::size_t>(end - storage_.data());
    return *this;
  }
  void Grow(std::size_t size);

  std::string storage_;
  std::size_t size_ = 0;
};

// Valid UTF-8, written as a JSON string with its quotes.
struct JsonString {
  std::string_view text;
};
TextBuffer& operator<<(TextBuffer& out, JsonString string);

}  // namespace pipecheck::trace
