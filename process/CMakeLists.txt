pipecheck_library(process PUBLIC pipecheck::subject pipecheck::reports
                  PRIVATE fmt::fmt-header-only pipecheck_sha256)

if(PIPECHECK_BUILD_TESTS)
  pipecheck_tests(process pipecheck::process)
  add_executable(tiny-program testing/tiny_program.cc)
  set_target_properties(tiny-program PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(tiny-program PRIVATE pipecheck::transport)
  target_compile_definitions(process_test PRIVATE TINY_PROGRAM="$<TARGET_FILE:tiny-program>"
                             TINY_IS_SANITIZED=$<BOOL:${pipecheck_sanitized}>)
  add_dependencies(process_test tiny-program)
endif()
