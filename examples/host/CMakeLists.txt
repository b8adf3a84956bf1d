add_executable(host-example main.cc)
pipecheck_add_to_product(host-example)
target_link_libraries(host-example PRIVATE pipecheck::host pipecheck::target)

if(PIPECHECK_BUILD_TESTS)
  foreach(test file-only armnn)
    add_test(NAME HostExample.${test}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example_test.sh ${test} ${PROJECT_BINARY_DIR}/bin)
    set_tests_properties(HostExample.${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endif()
