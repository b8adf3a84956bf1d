pipecheck_program(pipecheck-target pipecheck::target pipecheck::adapter)

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME TargetProgram.AnswersAdapterRequestsAndRefusesBadUsage
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh $<TARGET_FILE:pipecheck-target>)
endif()
