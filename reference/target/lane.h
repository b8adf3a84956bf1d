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
#include <memory>
#include <mutex>

#include "reference/target/buffer_pool.h"
#include "reference/target/text.h"

namespace pipecheck::target {

// Only its thread changes it.
struct alignas(64) Lane : pipecheck_lane {
  Lane() : pipecheck_lane{} {}

  bool HasRoom(Epoch wanted, std::size_t slots) const {
    return epoch == wanted && static_cast<std::size_t>(end - position) >= slots;
  }

  Buffer* buffer = nullptr;
  Epoch epoch = 0;     // That of its buffer; 0 while it has none.
  Guid guids_end = 0;  // Its scopes may have the GUIDs from next_guid up to here.
  std::shared_ptr<Author> author;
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
  // The same, or null unless the thread has used it lately.
  Lane* Recent() const {
    for (const Known& known : cache.recent) {
      if (known.key == id_) return known.lane;
    }
    return nullptr;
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
};

}  // namespace pipecheck::target
