// What the timeline and the table of executions both say about a slice.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace pipecheck::recording {

inline constexpr std::string_view kDoubt = "Several layers claim this workload. This is the first.";
inline constexpr std::string_view kQueued =
    "This is the time to queue work for the GPU or to wait for it.";

// Never one of the names that the format uses itself, and never the same for two keys.
inline std::string NameOfProperty(std::string_view key, std::span<const std::string_view> taken) {
  constexpr std::string_view kPrefix = "property.";
  const bool clashes =
      key.empty() || key.starts_with(kPrefix) || std::ranges::count(taken, key) > 0;
  return std::string(clashes ? kPrefix : "").append(key);
}

}  // namespace pipecheck::recording
