#include "conformance/player/transcript.h"

#include <algorithm>
#include <utility>

namespace pipecheck::conformance {

void Transcript::Add(trace::Chunk chunk) {
  std::size_t& bytes = bytes_[static_cast<std::size_t>(chunk.sender)];
  const std::size_t room = kMaxBytesPerSender - bytes;
  if (chunk.bytes.size() > room) {
    cut_ = true;
    if (room == 0) return;
    chunk.bytes.resize(room);
  }
  bytes += chunk.bytes.size();
  chunks_.push_back(std::move(chunk));
}

// A fault in the peer's bytes is shown by what led up to it. What is missing takes everything.
std::size_t Transcript::ChunksThatShow(const reports::Finding& finding, Side judged) const {
  if (!finding.place || finding.place->sender != judged) return chunks_.size();
  constexpr std::uint64_t kContext = 1024;
  std::uint64_t offset = 0;
  for (std::size_t i = 0; i < chunks_.size(); ++i) {
    if (chunks_[i].sender != judged || chunks_[i].connection != finding.place->connection) continue;
    offset += chunks_[i].bytes.size();
    if (offset >= finding.place->offset + finding.place->length + kContext) return i + 1;
  }
  return chunks_.size();
}

void Transcript::MoveTo(reports::Outcome& outcome, Side judged) {
  std::size_t needed = 0;
  for (const reports::Finding& finding : outcome.findings) {
    needed = std::max(needed, ChunksThatShow(finding, judged));
  }
  outcome.conversation_cut = needed > 0 && (cut_ || needed < chunks_.size());
  chunks_.resize(needed);
  outcome.conversation = std::move(chunks_);
}

void Transcript::MoveAllTo(reports::Outcome& outcome) {
  outcome.conversation_cut = cut_;
  outcome.conversation = std::move(chunks_);
}

}  // namespace pipecheck::conformance
