// Keeps the start of a case's conversation, for the report.
#pragma once

#include <array>
#include <cstddef>

#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

class Transcript {
 public:
  static constexpr std::size_t kMaxBytesPerSender = std::size_t{256} << 10;

  void Add(trace::Chunk chunk);
  // Gives the outcome as much of it as its findings need.
  void MoveTo(reports::Outcome& outcome, Side judged);
  void MoveAllTo(reports::Outcome& outcome);

 private:
  std::size_t ChunksThatShow(const reports::Finding& finding, Side judged) const;

  trace::Conversation chunks_;
  std::array<std::size_t, 2> bytes_{};
  bool cut_ = false;
};

}  // namespace pipecheck::conformance
