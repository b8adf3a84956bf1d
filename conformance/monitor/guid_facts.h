// What is remembered of one GUID, in the 32 bits that GuidTable has for it.
//
//                 31            20 19       11 10    7 6     3 2    0
//   an entity    | its type's hash |   flags   | type  | round | kind |
//   all others   |    hash of its fields       | word  | round | kind |
#pragma once

#include <cstdint>

#include "reference/timeline/meaning.h"

namespace pipecheck::conformance {

enum class Kind : std::uint8_t { kNone, kLabel, kEntity, kEventClass, kRelationship, kEvent };

// Flags of an entity.
namespace has {
inline constexpr std::uint32_t kType = 1 << 11;
inline constexpr std::uint32_t kName = 1 << 12;
inline constexpr std::uint32_t kBackend = 1 << 13;
inline constexpr std::uint32_t kParent = 1 << 14;
inline constexpr std::uint32_t kOrigin = 1 << 15;  // It is the tail of an execution_of link.
inline constexpr std::uint32_t kStart = 1 << 16;
inline constexpr std::uint32_t kEnd = 1 << 17;
inline constexpr std::uint32_t kInput = 1 << 18;  // It is the tail of a connection.
inline constexpr std::uint32_t kChild = 1 << 19;  // For networks only.
}  // namespace has

struct GuidFacts {
  static constexpr std::uint32_t kRounds = 16;
  static constexpr std::uint32_t kOwned = 1 << 7;  // Of an event, in place of a word.

  static GuidFacts Of(Kind kind, std::uint32_t round, std::uint64_t fields) {
    return {static_cast<std::uint32_t>(fields >> 43) << 11 | round << 3 |
            static_cast<std::uint32_t>(kind)};
  }

  Kind kind() const { return static_cast<Kind>(bits & 7); }
  // Counts the times that reporting has started, up to its last declaration, modulo kRounds.
  std::uint32_t round() const { return bits >> 3 & (kRounds - 1); }
  // A label's text, an event class's name, or an entity's type.
  Word word() const { return static_cast<Word>(bits >> 7 & 15); }
  std::uint32_t hash() const { return bits >> 11; }
  std::uint32_t type_hash() const { return bits >> 20; }
  bool Has(std::uint32_t flags) const { return (bits & flags) == flags; }
  bool IsRun() const { return Has(has::kOrigin) || IsRunType(word()); }

  void set_round(std::uint32_t round) { bits = (bits & ~((kRounds - 1) << 3)) | round << 3; }
  void set_word(Word word) { bits |= static_cast<std::uint32_t>(word) << 7; }

  std::uint32_t bits = 0;
};

}  // namespace pipecheck::conformance
