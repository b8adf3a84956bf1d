pipecheck_library(timeline PUBLIC pipecheck::wire)
if(PIPECHECK_BUILD_TOOLS)
  pipecheck_tests(timeline pipecheck::timeline tsl::robin_map)
endif()
