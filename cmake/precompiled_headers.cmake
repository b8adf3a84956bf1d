# Two precompiled headers: `product`, and `tests`, which adds GoogleMock. GCC can use one only with
# the flags that made it.

function(pipecheck_add_precompiled_header kind)
  set(target pipecheck_precompiled_${kind})
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/${target}.cc)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <chrono> <deque> <filesystem>
                            <fstream> <functional> <list> <map> <memory> <mutex> <optional> <set>
                            <span> <sstream> <string> <thread> <variant> <vector> ${ARGN})
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  pipecheck_add_precompiled_header(product)
  if(PIPECHECK_BUILD_TESTS)
    pipecheck_add_precompiled_header(tests <gmock/gmock.h>)
    target_compile_options(pipecheck_precompiled_tests PRIVATE -O0)
    target_link_libraries(pipecheck_precompiled_tests PRIVATE GTest::gmock)
  endif()
endif()

# pipecheck_use_precompiled_header(TARGET product|tests)
function(pipecheck_use_precompiled_header target kind)
  if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM pipecheck_precompiled_${kind})
  endif()
endfunction()
