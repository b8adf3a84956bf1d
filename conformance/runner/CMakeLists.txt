pipecheck_library(runner PUBLIC pipecheck::cases pipecheck::process PRIVATE fmt::fmt-header-only)

if(PIPECHECK_BUILD_TESTS)
  pipecheck_tests(runner pipecheck::runner)
  target_compile_definitions(runner_test PRIVATE TINY_PROGRAM="$<TARGET_FILE:tiny-program>")
  add_dependencies(runner_test tiny-program)
endif()
