// What a host that comes late must be told of Arm NN's timeline.
//
// Arm NN can send its structure again, but then makes every workload a child of every layer. So its
// timeline stays on, and the packets that it sent when it loaded a network are kept. It never puts
// those into one packet with an inference, which makes three kinds that their messages tell apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "reference/wire/decoder.h"

namespace pipecheck::relay {

class TimelineMemory {
 public:
  enum class Kind : std::uint8_t {
    kStructure,
    kWorkload,  // One workload alone. An input or output layer gets a new one for each inference.
    kRun,       // An inference, or a part of one.
    kRestOfMissedRun,
  };

  explicit TimelineMemory(std::size_t max_size) : max_size_(max_size) {}

  // Takes a packet of timeline messages.
  Kind Add(const Frame& frame, const Decoder& decoder);

  // The packets for a host that joins now. It has missed the inferences that are under way.
  std::vector<ByteView> Join();

  // Packets of structure for which there was no room.
  std::uint64_t forgotten() const { return forgotten_; }
  std::uint64_t latest_time() const { return latest_time_; }

 private:
  struct Shape;
  struct OpenRun {
    Guid inference = 0;
    bool missed = false;
  };

  Kind FollowRun(const Shape& shape);
  bool MakeRoom(std::size_t size);

  std::size_t max_size_;
  std::size_t size_ = 0;
  std::vector<Bytes> structure_;
  std::map<Guid, Bytes> workloads_;        // The latest of each layer.
  std::map<std::uint64_t, OpenRun> runs_;  // By thread.
  std::uint64_t forgotten_ = 0;
  std::uint64_t latest_time_ = 0;
};

}  // namespace pipecheck::relay
