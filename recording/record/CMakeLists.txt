pipecheck_library(recording
                  PUBLIC pipecheck::host pipecheck::process pipecheck::summary
                  PRIVATE fmt::fmt-header-only)

if(PIPECHECK_BUILD_TESTS)
  add_executable(burst-driver testing/burst_driver.cc)
  set_target_properties(burst-driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(burst-driver PRIVATE pipecheck::target)
endif()
