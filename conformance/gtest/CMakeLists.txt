if(NOT TARGET GTest::gmock)
  find_package(GTest QUIET)
endif()
if(NOT TARGET GTest::gmock)
  return()
endif()

pipecheck_library(gtest PUBLIC pipecheck::mocks PRIVATE pipecheck::cases fmt::fmt-header-only)
target_compile_options(pipecheck_gtest PRIVATE -O0) # It only waits, and this compiles faster.
pipecheck_tests(gtest pipecheck::gtest pipecheck::cases pipecheck::target)
