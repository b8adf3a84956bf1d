// libFuzzer's entry into the target that PIPECHECK_FUZZ_TARGET names. Under AddressSanitizer it
// also holds each run to the target's memory limit.
#include <sanitizer/allocator_interface.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets/targets.h"

namespace {

using pipecheck::fuzz::kTargets;
using pipecheck::fuzz::Target;

constexpr Target kTarget =
    *std::ranges::find(kTargets, std::string_view(PIPECHECK_FUZZ_TARGET), &Target::name);

// Per thread, because libFuzzer has threads of its own.
thread_local bool running = false;
thread_local std::ptrdiff_t room = 0;

void OnAllocate(const volatile void* /*block*/, std::size_t size) {
  if (!running || (room -= static_cast<std::ptrdiff_t>(size)) >= 0) return;
  running = false;
  std::fprintf(stderr, "ERROR: the run is over its memory limit by %td bytes\n", -room);
  std::abort();
}

void OnFree(const volatile void* block) {
  if (running && __sanitizer_get_ownership(block) != 0) {
    room += static_cast<std::ptrdiff_t>(__sanitizer_get_allocated_size(block));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
#if __has_feature(address_sanitizer)
  [[maybe_unused]] static const int hooked =
      __sanitizer_install_malloc_and_free_hooks(OnAllocate, OnFree);
#endif
  room = static_cast<std::ptrdiff_t>(kTarget.base_memory + kTarget.memory_per_byte * size);
  running = true;
  constexpr auto kRun = kTarget.run;  // So that the other targets are not linked.
  kRun({data, size});
  running = false;
  return 0;
}
