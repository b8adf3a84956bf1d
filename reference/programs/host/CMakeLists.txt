pipecheck_program(pipecheck-host pipecheck::host pipecheck::trace fmt::fmt-header-only
                  nlohmann_json::nlohmann_json)

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME HostProgram.ServesTheReferenceTargetAndRefusesBadUsage
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh ${PROJECT_BINARY_DIR}/bin)
endif()
