// The alternatives of TimelineMessage, by index.
#pragma once

#include <cstddef>

namespace pipecheck::wire {

inline constexpr std::size_t kLabelKind = 0;
inline constexpr std::size_t kEntityKind = 1;
inline constexpr std::size_t kEventClassKind = 2;
inline constexpr std::size_t kRelationshipKind = 3;
inline constexpr std::size_t kEventKind = 4;
inline constexpr std::size_t kCustomKind = 5;

}  // namespace pipecheck::wire
