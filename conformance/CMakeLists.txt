add_subdirectory(rules)
if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(runner)
endif()
