#include "recording/preload/pool.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "recording/preload/last_buffer.h"
#include "recording/preload/virtual_table.h"

namespace pipecheck::preload {
namespace {

// The class is in no installed header. It has moved from one namespace to another.
struct PoolSymbols {
  const char* table;
  const char* reserve;
};
constexpr auto kPoolSymbols = std::to_array<PoolSymbols>({
    {"_ZTVN5armnn9profiling13BufferManagerE", "_ZN5armnn9profiling13BufferManager7ReserveEjRj"},
    {"_ZTVN3arm4pipe13BufferManagerE", "_ZN3arm4pipe13BufferManager7ReserveEjRj"},
});

// How its objects begin. It is changed only if it holds the numbers that Arm NN constructs it with.
struct Pool {
  static constexpr unsigned kBufferSize = 4096;
  static constexpr unsigned kKept = 5;
  static constexpr unsigned kMost = 15;

  const void* table;
  unsigned buffer_size;
  unsigned kept;
  std::atomic<unsigned> most;
};

// It is returned like Arm NN's own unique_ptr, and only passed on.
struct Unowned {
  void operator()(void* /*buffer*/) const {}
};
using PoolBuffer = std::unique_ptr<void, Unowned>;
using ReserveFunction = PoolBuffer(Pool*, unsigned, unsigned&);

std::atomic<void*> hooked_library = nullptr;
std::atomic<ReserveFunction*> original_reserve = nullptr;
std::atomic<Status*> pool_status = nullptr;  // The newest runtime's.
std::atomic<bool> met_strange_pool = false;
std::atomic<bool> pool_is_inherited = false;

PoolBuffer Reserve(Pool* pool, unsigned wanted, unsigned& given) {
  if (pool->buffer_size != Pool::kBufferSize || pool->kept != Pool::kKept ||
      pool->most < Pool::kMost) {
    met_strange_pool = true;
  } else if (pool->most == Pool::kMost) {
    pool->most = static_cast<unsigned>(MemoryAllowance() / Pool::kBufferSize);
  }
  if (pool_is_inherited) pool_status.load()->Set(Fact::kUsedAfterFork);
  PoolBuffer buffer = original_reserve.load()(pool, wanted, given);
  if (!buffer && wanted <= Pool::kBufferSize) pool_status.load()->Set(Fact::kPoolExhausted);
  return buffer;
}

bool ReplaceReserve(void* library, const PoolSymbols& symbols) {
  void** const entry = FindVirtual(library, symbols.table, symbols.reserve);
  if (entry == nullptr) return false;
  original_reserve = reinterpret_cast<ReserveFunction*>(*entry);
  return Overwrite(*entry, reinterpret_cast<void*>(&Reserve));
}

}  // namespace

std::size_t MemoryAllowance() {
  constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20;
  constexpr std::uint64_t kShareOfMachine = 16;
  const auto machine = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return static_cast<std::size_t>(std::min(kMostBytes, machine / kShareOfMachine));
}

void HookPool(void* library, Status& status) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (pool_status == nullptr) pthread_atfork(nullptr, nullptr, [] { pool_is_inherited = true; });
  pool_status = &status;
  pool_is_inherited = false;
  for (const PoolSymbols& symbols : kPoolSymbols) {
    if (library == nullptr || hooked_library != nullptr) return;
    if (!ReplaceReserve(library, symbols)) continue;
    hooked_library = library;
    HookLastBuffer(library);
  }
}

bool IsPoolRaised(void* library) {
  return library != nullptr && hooked_library == library && !met_strange_pool;
}

}  // namespace pipecheck::preload
