// The golden traces, as index.json lists them. docs/decoders.md describes the folder.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::conformance {

// One direction of a golden trace.
struct GoldenFile {
  Side sender = Side::kTarget;
  std::string bytes{};               // The path of the raw trace.
  std::string decoding{};            // The path of its meaning, as JSON Lines.
  std::optional<Bytes> generated{};  // The trace itself. `bytes` then says what it is,
  std::string meaning{};             // and this is in place of `decoding`.
  bool in_pieces = false;
};

struct Golden {
  enum class Kind : std::uint8_t { kValid, kUnusual, kReal, kInvalid, kGenerated };

  std::string id{};  // Also the id of its case in `pipecheck decoder`.
  Kind kind = Kind::kValid;
  std::string summary{};
  std::set<std::string> fails{};  // The MUST rules that it breaks,
  std::set<std::string> warns{};  // and the SHOULD rules.
  std::string decoder_rule{};     // What it asks of a decoder beyond its packet types, if anything.
  std::vector<GoldenFile> files{};
};

// Where the traces are, from this program's own place, in a build tree or an installed one.
std::optional<std::string> FindGoldenFolder();

// Both throw std::runtime_error with the name of the file.
std::vector<Golden> LoadGolden(const std::string& folder);
std::string ReadGoldenFile(const std::string& path);

}  // namespace pipecheck::conformance
