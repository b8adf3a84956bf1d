if(NOT TARGET GTest::gmock)
  return()
endif()

pipecheck_library(gtest PUBLIC pipecheck::mocks PRIVATE pipecheck::cases fmt::fmt-header-only)
pipecheck_tests(gtest pipecheck::gtest pipecheck::cases pipecheck::target)
