# A project that uses pipecheck: an installed one, or with -DPIPECHECK_URL=... one from git.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(PIPECHECK_URL "" CACHE STRING "The git repository to fetch pipecheck from")
set(PIPECHECK_TAG main CACHE STRING "The branch, tag or commit to fetch")
option(DRIVER_ONLY "Build only the driver, which needs no other package" OFF)

if(NOT DRIVER_ONLY)
  find_package(GTest REQUIRED)
endif()

if(PIPECHECK_URL)
  include(FetchContent)
  FetchContent_Declare(pipecheck GIT_REPOSITORY ${PIPECHECK_URL} GIT_TAG ${PIPECHECK_TAG})
  FetchContent_MakeAvailable(pipecheck)
else()
  find_package(pipecheck 0.1 REQUIRED)
endif()

add_executable(driver driver.cc)
target_link_libraries(driver PRIVATE pipecheck::target)

enable_testing()
add_test(NAME driver_runs_without_a_host COMMAND driver 3)
set_tests_properties(driver_runs_without_a_host PROPERTIES
                     ENVIRONMENT PIPECHECK_ENDPOINT=${CMAKE_CURRENT_BINARY_DIR}/none)

if(DRIVER_ONLY)
  return()
endif()

add_executable(driver_test driver_test.cc)
target_link_libraries(driver_test PRIVATE pipecheck::target pipecheck::mocks GTest::gmock_main)
add_test(NAME driver_test COMMAND driver_test)

include(GoogleTest)
add_executable(conformance_test conformance_test.cc)
target_link_libraries(conformance_test PRIVATE pipecheck::gtest GTest::gtest_main
                                               pipecheck::target pipecheck::host)
gtest_discover_tests(conformance_test)

pipecheck_add_certification(NAME driver_conforms OPTIONS --strict COMMAND driver)

add_executable(collector collector.cc)
target_link_libraries(collector PRIVATE pipecheck::host)
add_test(NAME collector_profiles_the_driver
         COMMAND sh -c [["$0" & trap "kill $!" EXIT; "$1"]] $<TARGET_FILE:driver>
                 $<TARGET_FILE:collector>)
set_tests_properties(collector_profiles_the_driver PROPERTIES
                     ENVIRONMENT PIPECHECK_ENDPOINT=${CMAKE_CURRENT_BINARY_DIR}/socket)
