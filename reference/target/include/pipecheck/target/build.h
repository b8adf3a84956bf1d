// What the program's compiler settings do to the library's headers.
#pragma once

// With PIPECHECK_DISABLE defined, no call does anything or needs the library. The classes then have
// other names for the linker, so that files with and without it can share a program.
#ifdef PIPECHECK_DISABLE
#define PIPECHECK_TARGET pipecheck::target::inline disabled
#else
#define PIPECHECK_TARGET pipecheck::target
#endif

namespace PIPECHECK_TARGET {

#ifdef PIPECHECK_DISABLE
inline constexpr bool kCompiledIn = false;
#else
inline constexpr bool kCompiledIn = true;
#endif

// As a parameter, it makes the link fail if the program's standard library, or a setting such as
// _GLIBCXX_USE_CXX11_ABI, gives the type another layout than the library was built with.
template <typename Type>
struct BuiltWithTheSame {};

struct AlignmentProbe {
  char first;
  void* second;
};
static_assert(sizeof(AlignmentProbe) == 2 * sizeof(void*),
              "pipecheck's headers can't be used under -fpack-struct or #pragma pack");

}  // namespace PIPECHECK_TARGET
