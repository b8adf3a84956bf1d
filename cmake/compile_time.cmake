# What keeps the build short. docs/installing.md has the figures.

# GCC can use a precompiled header only with the flags that made it, so there is one for each kind
# of pipecheck_compile_as.
function(pipecheck_add_precompiled_header kind)
  set(target pipecheck_precompiled_${kind})
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${target}.cc)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <deque> <functional>
                            <list> <map> <memory> <mutex> <optional> <set> <span> <sstream> <string>
                            <variant> <vector> ${ARGN})
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  # Unoptimised code then has no function for each std::move and std::forward.
  add_compile_options($<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,12>>:-ffold-simple-inlines>)
  pipecheck_add_precompiled_header(optimised)
  pipecheck_add_precompiled_header(lightly_optimised)
  target_compile_options(pipecheck_precompiled_lightly_optimised PRIVATE -O1)
  pipecheck_add_precompiled_header(unoptimised <filesystem> <fstream> <iostream>)
  target_compile_options(pipecheck_precompiled_unoptimised PRIVATE -O0)
  if(PIPECHECK_BUILD_TESTS)
    pipecheck_add_precompiled_header(tests <fstream> <thread> <gmock/gmock.h>)
    target_compile_options(pipecheck_precompiled_tests PRIVATE -O0)
    target_link_libraries(pipecheck_precompiled_tests PRIVATE GTest::gmock)
  endif()
endif()

# pipecheck_compile_as(TARGET optimised|lightly_optimised|unoptimised|tests)
# Code that mostly waits, or that runs once, is left unoptimised, which compiles fastest. The
# mutants' tests run the player for hours of fake time, which pays for optimising it lightly.
function(pipecheck_compile_as target kind)
  if(PIPECHECK_BUILD_FUZZERS)
    return() # A fuzzer runs all code often, and its libraries differ in their instrumentation.
  endif()
  if(kind STREQUAL lightly_optimised)
    target_compile_options(${target} PRIVATE -O1)
  elseif(NOT kind STREQUAL optimised)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM pipecheck_precompiled_${kind})
  endif()
endfunction()
