#include "recording/preload/last_buffer.h"

#include <link.h>

#include <array>
#include <cstdint>
#include <span>

#include "recording/preload/virtual_table.h"

namespace pipecheck::preload {
namespace {

struct WriterSymbols {
  const char* table;
  const char* destroy;
  const char* commit;
};
constexpr auto kWriterSymbols = std::to_array<WriterSymbols>({
    {"_ZTVN5armnn9profiling18SendTimelinePacketE", "_ZN5armnn9profiling18SendTimelinePacketD0Ev",
     "_ZN5armnn9profiling18SendTimelinePacket6CommitEv"},
    {"_ZTVN3arm4pipe18SendTimelinePacketE", "_ZN3arm4pipe18SendTimelinePacketD0Ev",
     "_ZN3arm4pipe18SendTimelinePacket6CommitEv"},
});

using WriterFunction = void(void*);

struct Segment {
  std::uintptr_t start = 0;
  std::uintptr_t size = 0;

  bool Holds(std::uintptr_t address) const { return address - start < size; }
};

WriterFunction* original_destroy = nullptr;
WriterFunction* commit_writer = nullptr;  // It does nothing if the writer has no buffer.
Segment armnn_code;

// A backend may keep a writer of its own for longer than the pool lives. That one is left alone.
void DestroyWriter(void* writer) {
  if (armnn_code.Holds(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0))))
    commit_writer(writer);
  original_destroy(writer);
}

Segment SegmentAround(const void* address) {
  Segment found{reinterpret_cast<std::uintptr_t>(address)};
  const auto look = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    Segment& wanted = *static_cast<Segment*>(data);
    for (const ElfW(Phdr) & header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const Segment segment{library->dlpi_addr + header.p_vaddr, header.p_memsz};
      if (header.p_type != PT_LOAD || !segment.Holds(wanted.start)) continue;
      wanted = segment;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look, &found);
  return found;
}

}  // namespace

void HookLastBuffer(void* library) {
  for (const WriterSymbols& symbols : kWriterSymbols) {
    void** const destroy = FindVirtual(library, symbols.table, symbols.destroy);
    void** const commit = FindVirtual(library, symbols.table, symbols.commit);
    if (destroy == nullptr || commit == nullptr) continue;
    original_destroy = reinterpret_cast<WriterFunction*>(*destroy);
    commit_writer = reinterpret_cast<WriterFunction*>(*commit);
    armnn_code = SegmentAround(*commit);
    Overwrite(*destroy, reinterpret_cast<void*>(&DestroyWriter));
    return;
  }
}

}  // namespace pipecheck::preload
