// Writes recordings of any size, in little memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pipecheck/wire/timeline.h"

namespace pipecheck::bench {

struct TraceKind {
  enum class Content : std::uint8_t { kInferences, kCaptures, kSharedRecords };

  const char* name;
  Content content;
  Guid (*guid)(std::uint64_t number) = nullptr;  // For inferences.
  int bytes_per_guid = 0;                        // What lint may spend on each.
  double lint_goal = 1.5;                        // Its time, as a multiple of that of md5sum.
};

const std::vector<TraceKind>& TraceKinds();
const TraceKind& TraceKindNamed(std::string_view name);

// Writes a target's raw trace of about `size` bytes, and returns how many GUIDs it declares. It
// breaks no rule, unless it has shared records.
std::uint64_t WriteTrace(const TraceKind& kind, std::uint64_t size, const std::string& path);

}  // namespace pipecheck::bench
