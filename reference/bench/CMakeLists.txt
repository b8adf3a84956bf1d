# Not part of the default build: ci/bench installs valgrind and asks for it.
find_path(CALLGRIND_INCLUDE_DIR valgrind/callgrind.h)
if(NOT CALLGRIND_INCLUDE_DIR)
  return()
endif()

add_executable(pipecheck-bench EXCLUDE_FROM_ALL
               big_trace.cc callgrind.cc commands.cc counted.cc latency.cc main.cc model.cc tally.cc
               throughput.cc workloads.cc)
target_include_directories(pipecheck-bench PRIVATE ${PROJECT_SOURCE_DIR} ${CALLGRIND_INCLUDE_DIR})
target_link_libraries(pipecheck-bench PRIVATE pipecheck::target pipecheck::host
                                              fmt::fmt-header-only)

if(TARGET debian_armnn)
  target_sources(pipecheck-bench PRIVATE armnn_network.cc)
  target_link_libraries(pipecheck-bench PRIVATE debian_armnn)
endif()

# ci/bench fetches Tracy's client library to there.
set(tracy ${PROJECT_SOURCE_DIR}/build/conda/tracy)
if(EXISTS ${tracy}/lib/libTracyClient.so AND NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  enable_language(C)
  add_executable(pipecheck-bench-tracy EXCLUDE_FROM_ALL c_scopes.c tracy_scopes.cc workloads.cc)
  target_compile_options(pipecheck-bench-tracy PRIVATE $<$<COMPILE_LANGUAGE:C>:-O2>)
  target_compile_definitions(pipecheck-bench-tracy PRIVATE TRACY_ENABLE)
  target_include_directories(pipecheck-bench-tracy PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(pipecheck-bench-tracy SYSTEM PRIVATE ${tracy}/include/tracy)
  target_link_libraries(pipecheck-bench-tracy PRIVATE pipecheck::target pipecheck::target_c
                        fmt::fmt-header-only ${tracy}/lib/libTracyClient.so)
endif()
