if(PIPECHECK_BUILD_TESTS)
  add_test(NAME Portability.DriverLibrariesCallOnlyWhatAndroidHas
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_calls.sh $<TARGET_FILE:pipecheck::wire>
                   $<TARGET_FILE:pipecheck::transport> $<TARGET_FILE:pipecheck::target>
                   $<TARGET_FILE:pipecheck::target_c>)
endif()

if(PIPECHECK_BUILD_TESTS AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  set(check ${CMAKE_CURRENT_SOURCE_DIR}/vendor_test.sh)
  add_test(NAME Vendor.CertificationTakesItsEmulatorAndArguments COMMAND ${check} certification)
  add_test(NAME Vendor.OneMacroCompilesAllCallsOut COMMAND ${check} disabled)
  add_test(NAME Vendor.FetchesTheLibraryWithItsOwnFlags COMMAND ${check} fetched)
  add_test(NAME Vendor.InstallsTheLibraryItsOwnWay COMMAND ${check} installed)
  set_tests_properties(Vendor.FetchesTheLibraryWithItsOwnFlags Vendor.InstallsTheLibraryItsOwnWay
                       PROPERTIES LABELS long)
endif()
