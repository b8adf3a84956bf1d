#include "recording/relay/backlog.h"

namespace pipecheck::relay {

void Backlog::Add(ByteView packet, bool of_timeline) {
  constexpr std::size_t kBlockSize = std::size_t{64} << 10;
  if (packet.empty()) return;
  const bool joins = !blocks_.empty() && blocks_.back().of_timeline == of_timeline &&
                     blocks_.back().bytes.size() + packet.size() <= kBlockSize;
  if (!joins) blocks_.push_back({{}, of_timeline});
  Bytes& bytes = blocks_.back().bytes;
  bytes.insert(bytes.end(), packet.begin(), packet.end());
  size_ += packet.size();
}

void Backlog::RemoveTimeline() {
  if (written_ > 0) blocks_.front().of_timeline = false;
  for (const Block& block : blocks_) size_ -= block.of_timeline ? block.bytes.size() : 0;
  std::erase_if(blocks_, [](const Block& block) { return block.of_timeline; });
}

ByteView Backlog::Front() const {
  return blocks_.empty() ? ByteView{} : ByteView(blocks_.front().bytes).subspan(written_);
}

void Backlog::Consume(std::size_t size) {
  size_ -= size;
  written_ += size;
  if (size == 0 || written_ < blocks_.front().bytes.size()) return;
  blocks_.pop_front();
  written_ = 0;
}

}  // namespace pipecheck::relay
