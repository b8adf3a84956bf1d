// YAML as a tree that knows its lines, and that is of a limited size whatever its aliases say.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace pipecheck::conformance::scenario {

inline constexpr std::size_t kMaxFileSize = std::size_t{1} << 20;
inline constexpr std::size_t kMaxWeight = std::size_t{8} << 20;
inline constexpr int kMaxNesting = 32;

// What is wrong with a file. Lines count from 1.
struct Mistake : std::runtime_error {
  Mistake(std::uint32_t at, const std::string& what) : std::runtime_error(what), line(at) {}

  std::uint32_t line;
};

struct Node;
using NodeRef = std::shared_ptr<const Node>;

struct Node {
  enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::uint32_t line = 1;
  std::string text{};
  bool quoted = false;
  std::vector<NodeRef> keys{};   // Of a map: distinct scalars.
  std::vector<NodeRef> items{};  // Of a list, or the values of a map.
  std::size_t weight = 0;        // About its size in bytes, with each alias written out.
  int depth = 0;

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_map() const { return kind == Kind::kMap; }
  // Null if it is no map, or lacks the key.
  const Node* Find(std::string_view key) const;

  [[noreturn]] void Refuse(const std::string& why) const { throw Mistake(line, why); }
  // "Expected a time, and found a list."
  [[noreturn]] void RefuseFor(std::string_view expected) const;
};

// Throws Mistake.
NodeRef ParseYaml(std::string_view text);

// Scalars without quotes become numbers and booleans where they look like them.
nlohmann::json JsonOf(const Node& node);

// On one line of ASCII, from which JsonOf gives the same back.
std::string FlowOf(const nlohmann::ordered_json& value);

// In quotes, and cut short if it is long.
std::string Quoted(std::string_view text);

}  // namespace pipecheck::conformance::scenario
