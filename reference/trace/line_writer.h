// Writes what DocumentWriter and FieldWriter would, but straight into text.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "reference/trace/json_fields.h"
#include "reference/trace/text_buffer.h"

namespace pipecheck::trace {

class LineWriter {
 public:
  static constexpr bool kReads = false;

  explicit LineWriter(TextBuffer& out) : out_(out) {}

  void String(std::string_view text) { out_ << JsonString{text}; }
  void Word(std::string_view text) { out_ << '"' << text << '"'; }
  void Digits(std::uint64_t number) { out_ << '"' << number << '"'; }
  void Integer(bool truth) { out_ << (truth ? "true" : "false"); }
  void Integer(auto number) { out_ << number; }
  void Other(const JsonOut& other) { out_ << other.dump(); }
  void List(const auto& items) {
    LineWriter inner(out_ << '[');
    for (const auto& item : items) WriteJson(inner.Next(), item);
    out_ << ']';
  }
  void Object(auto& object) {
    LineWriter inner(out_ << '{');
    Fields(inner, object);
    out_ << '}';
  }

  // Inlined, so that the name is copied as a constant.
  template <typename T>
  [[gnu::always_inline]] void Required(std::string_view name, const T& value) {
    Next().out_ << '"' << name << "\":";
    WriteJson(*this, value);
  }
  template <typename T>
  void Optional(std::string_view name, const T& value) {
    if (!(value == T{})) Required(name, value);
  }
  template <typename T>
  [[gnu::always_inline]] void Defaulted(std::string_view name, const T& value) {
    Required(name, value);
  }

 private:
  LineWriter& Next() {
    if (!std::exchange(first_, false)) out_ << ',';
    return *this;
  }

  TextBuffer& out_;
  bool first_ = true;
};

}  // namespace pipecheck::trace
