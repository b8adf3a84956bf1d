// One thread's place in one recorder. Only that thread touches it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "reference/target/buffer_pool.h"
#include "reference/target/guid_block.h"
#include "reference/target/text.h"

namespace pipecheck::target {

struct Lane {
  Lane(const std::shared_ptr<BufferPool>& owner, std::uint64_t recorder_id);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();  // Commits its buffer, so that a thread's last records outlive it.

  // The calling thread's lane in a recorder. Null once the thread's locals are being destroyed.
  static Lane* Of(const std::shared_ptr<BufferPool>& owner, std::uint64_t recorder_id) {
    return last_used != nullptr && last_used->recorder == recorder_id ? last_used
                                                                      : Find(owner, recorder_id);
  }

  // The calling thread's last lane, if it has that much room in a buffer of `epoch`. Or null.
  static Lane* WithRoom(Epoch epoch, std::size_t size) {
    Lane* const lane = last_used;
    const bool fits = lane != nullptr && lane->epoch == epoch &&
                      static_cast<std::size_t>(lane->end - lane->position) >= size;
    return fits ? lane : nullptr;
  }

  std::uint64_t recorder;  // Unlike an address, never reused.
  std::uint32_t id;
  std::uint32_t thread;
  Epoch epoch = 0;  // That of its buffer; 0 while it has none.
  Buffer* buffer = nullptr;
  std::uint8_t* position = nullptr;
  std::uint8_t* end = nullptr;
  GuidBlock guids;
  TextMap<Guid> labels;  // Those that this thread has used.
  std::weak_ptr<BufferPool> pool;

 private:
  [[gnu::noinline]] static Lane* Find(const std::shared_ptr<BufferPool>& owner,
                                      std::uint64_t recorder_id);

  static inline constinit thread_local Lane* last_used = nullptr;
};

}  // namespace pipecheck::target
