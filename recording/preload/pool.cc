#include "recording/preload/pool.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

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

// Whether the loader has made this page read-only. It leaves a segment's last, partial page alone.
bool IsSealedPage(std::uintptr_t page, std::uintptr_t size) {
  std::array last_byte{page + size - 1};
  const auto holds = [](dl_phdr_info* library, std::size_t /*size*/, void* wanted) {
    const std::uintptr_t address = *static_cast<std::uintptr_t*>(wanted) - library->dlpi_addr;
    return static_cast<int>(std::ranges::any_of(
        std::span(library->dlpi_phdr, library->dlpi_phnum), [&](const ElfW(Phdr) & segment) {
          return segment.p_type == PT_GNU_RELRO && address - segment.p_vaddr < segment.p_memsz;
        }));
  };
  return dl_iterate_phdr(holds, last_byte.data()) != 0;
}

bool Overwrite(void*& entry, void* function) {
  const auto size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  char* const address = reinterpret_cast<char*>(&entry);
  char* const page = address - reinterpret_cast<std::uintptr_t>(address) % size;
  if (mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return false;
  entry = function;
  if (IsSealedPage(reinterpret_cast<std::uintptr_t>(page), size)) mprotect(page, size, PROT_READ);
  return true;
}

bool ReplaceReserve(void* library, const PoolSymbols& symbols) {
  void* const table = dlsym(library, symbols.table);
  void* const reserve = dlsym(library, symbols.reserve);
  Dl_info place{};
  void* symbol = nullptr;
  if (table == nullptr || reserve == nullptr ||
      dladdr1(table, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr)
    return false;
  const std::span entries(static_cast<void**>(table),
                          static_cast<const ElfW(Sym)*>(symbol)->st_size / sizeof(void*));
  const auto entry = std::ranges::find(entries, reserve);
  if (entry == entries.end()) return false;
  original_reserve = reinterpret_cast<ReserveFunction*>(reserve);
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
    if (ReplaceReserve(library, symbols)) hooked_library = library;
  }
}

bool IsPoolRaised(void* library) {
  return library != nullptr && hooked_library == library && !met_strange_pool;
}

}  // namespace pipecheck::preload
