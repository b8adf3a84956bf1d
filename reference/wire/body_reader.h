// Bounds-checked reading of one packet's body, and reporting of its defects.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pipecheck/wire/defect.h"
#include "pipecheck/wire/framer.h"
#include "reference/wire/phrase.h"

namespace pipecheck::wire {

// Positions count from the start of the body. They are 64-bit so that sums of offsets can't wrap.
using Position = std::uint64_t;

constexpr Position PaddedToWord(Position size) { return (size + 3) & ~Position{3}; }

enum class Characters : std::uint8_t { kAscii, kName };

class BodyReader {
 public:
  BodyReader(const Frame& frame, Defects& defects) : frame_(frame), defects_(defects) {}

  const Frame& frame() const { return frame_; }
  Position size() const { return frame_.body.size(); }
  bool Has(Position at, Position length) const { return at <= size() && length <= size() - at; }

  // The caller has checked Has.
  template <class T>
  T Get(Position at) const {
    return Load<T>(frame_.body.data() + at, frame_.order);
  }
  std::uint32_t Word(Position at) const { return Get<std::uint32_t>(at); }
  std::uint16_t High(Position at) const { return static_cast<std::uint16_t>(Word(at) >> 16); }
  std::uint16_t Low(Position at) const { return static_cast<std::uint16_t>(Word(at)); }
  std::string_view Text(Position at, Position length) const {
    return {reinterpret_cast<const char*>(frame_.body.data()) + at,
            static_cast<std::size_t>(length)};
  }

  // A length, text, NUL and padding. Nothing, and a defect, if it is unreadable.
  std::optional<std::string_view> String(Position at, Characters characters);
  // Reports the first byte of `text`, which lies at `at`, that is not allowed.
  void CheckCharacters(Position at, std::string_view text, Characters characters);
  // The bytes that a string with this text takes up.
  static Position StringSize(std::string_view text) { return 4 + PaddedToWord(text.size() + 1); }

  // False once a kind has reached its cap, so that the caller can skip building the text.
  bool Wants(DefectKind kind) const {
    return counts_[static_cast<std::size_t>(kind)] < kMaxDefectsPerKind;
  }
  void Report(DefectKind kind, Position at, Position length, std::string expected,
              std::string actual, std::string hint = {});
  // A kBodyLength defect, placed at the header's length word.
  void ReportLength(std::string expected, std::string hint = {});

 private:
  const Frame& frame_;
  Defects& defects_;
  std::array<std::uint8_t, static_cast<std::size_t>(DefectKind::kRelationshipType) + 1> counts_{};
};

// Appends a string's length, text, NUL and padding.
void AppendString(Bytes& out, std::string_view text, ByteOrder order);

// high [31:16], low [15:0]. Throws std::invalid_argument if `high` is a count that doesn't fit.
void AppendHalves(Bytes& out, std::size_t high, std::uint16_t low, ByteOrder order);

}  // namespace pipecheck::wire
