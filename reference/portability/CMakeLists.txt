if(PIPECHECK_BUILD_TESTS)
  add_test(NAME Portability.DriverLibrariesCallOnlyWhatAndroidHas
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_calls.sh $<TARGET_FILE:pipecheck::wire>
                   $<TARGET_FILE:pipecheck::transport> $<TARGET_FILE:pipecheck::target>
                   $<TARGET_FILE:pipecheck::target_c>)
endif()
