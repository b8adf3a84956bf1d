// Each thread's place in a recorder.
//
// No code of ours runs when a thread ends: the library may have been unloaded by then, and a thread
// may still record from its last destructor. So the recorder owns the lanes, and frees those whose
// thread it finds gone.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include "reference/target/buffer_pool.h"
#include "reference/target/guid_block.h"
#include "reference/target/text.h"

namespace pipecheck::target {

// Only its thread touches it.
struct alignas(64) Lane {
  std::uint8_t* position = nullptr;
  std::uint8_t* end = nullptr;
  GuidBlock guids;
  Buffer* buffer = nullptr;
  std::uint32_t id = 0;
  std::uint32_t thread = 0;
  Epoch epoch = 0;       // That of its buffer; 0 while it has none.
  TextMap<Guid> labels;  // Those that this thread has used.
  // Stored after any use that publishes no record, for whoever takes the lane over.
  std::atomic<bool> used = false;

  void Leave() { used.store(true, std::memory_order_release); }
};

// A number that no other call gives, even in another copy of the library. It is never 0.
std::uint64_t UniqueNumber();

class Lanes {
 public:
  explicit Lanes(BufferPool& pool) : pool_(pool) {}

  // The calling thread's. Throws std::bad_alloc.
  Lane& Mine();
  // Makes it the one that WithRoom gives.
  static void Prefer(Lane& lane) { cache.preferred = {lane.epoch, &lane}; }

  // The calling thread's preferred lane, if it has that much room in a buffer of `epoch`. Or null.
  static Lane* WithRoom(Epoch epoch, std::size_t size) {
    // The lane may be gone, unless the epoch shows that it is the caller's recorder's.
    const auto [its_epoch, lane] = cache.preferred;
    return its_epoch == epoch && static_cast<std::size_t>(lane->end - lane->position) >= size
               ? lane
               : nullptr;
  }

  std::mutex& mutex() { return mutex_; }
  // In a child of fork, where no thread has its old id.
  void ResetInChild();

 private:
  struct Known {
    std::uint64_t key;
    Lane* lane;
  };
  struct Cache {
    Known preferred;              // By epoch.
    std::array<Known, 4> recent;  // By the id of their Lanes.
    std::size_t next;
  };

  static void TakeOver(const Lane& lane);
  void FreeThoseOfEndedThreads();

  static inline constinit thread_local Cache cache{};

  BufferPool& pool_;
  std::uint64_t id_ = UniqueNumber();
  std::mutex mutex_;
  std::map<std::uint32_t, Lane> lanes_;  // By thread id.
  std::size_t next_sweep_ = 0;
  std::uint32_t last_lane_id_ = 0;
};

}  // namespace pipecheck::target
