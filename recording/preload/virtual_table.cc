#include "recording/preload/virtual_table.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace pipecheck::preload {
namespace {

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

}  // namespace

void** FindVirtual(void* library, const char* table_symbol, const char* function_symbol) {
  void* const table = dlsym(library, table_symbol);
  void* const function = dlsym(library, function_symbol);
  Dl_info place{};
  void* symbol = nullptr;
  if (table == nullptr || function == nullptr ||
      dladdr1(table, &place, &symbol, RTLD_DL_SYMENT) == 0 || symbol == nullptr)
    return nullptr;
  const std::span entries(static_cast<void**>(table),
                          static_cast<const ElfW(Sym)*>(symbol)->st_size / sizeof(void*));
  const auto entry = std::ranges::find(entries, function);
  return entry != entries.end() ? &*entry : nullptr;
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

}  // namespace pipecheck::preload
