// Whole packets that wait for a host, oldest first.
#pragma once

#include <cstddef>
#include <deque>

#include "pipecheck/wire/bytes.h"

namespace pipecheck::relay {

class Backlog {
 public:
  void Add(ByteView packet, bool of_timeline);
  // Removes the timeline's packets, but for those that join a write that has begun.
  void RemoveTimeline();

  // The next bytes to write. Empty only if the backlog is.
  ByteView Front() const;
  void Consume(std::size_t size);

  std::size_t size() const { return size_; }

 private:
  struct Block {
    Bytes bytes;
    bool of_timeline;
  };

  std::deque<Block> blocks_;
  std::size_t written_ = 0;  // Of the first block.
  std::size_t size_ = 0;
};

}  // namespace pipecheck::relay
