cmake_minimum_required(VERSION 3.25)
project(pipecheck VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Conformance suite for the Arm NN external profiling protocol")

option(PIPECHECK_BUILD_TOOLS "Build the pipecheck command and the reference programs"
       ${PROJECT_IS_TOP_LEVEL})
option(PIPECHECK_BUILD_TESTS "Build pipecheck's own tests" ${PROJECT_IS_TOP_LEVEL})
option(PIPECHECK_BUILD_FUZZERS "Build pipecheck's own libFuzzer programs" OFF)
option(PIPECHECK_STATIC_DEPENDENCIES "Link libmd, pugixml and yaml-cpp into the programs" OFF)
set(PIPECHECK_TEST_TIMEOUT 300 CACHE STRING "Seconds until one of pipecheck's own tests counts as hung")

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(REGEX MATCH -fsanitize pipecheck_sanitized "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/certification.cmake)
include(cmake/pkg_config.cmake)

add_subdirectory(reference)
add_subdirectory(mocks)

if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(reports)
  add_subdirectory(process)
endif()

# Without the tools, conformance/ is there for pipecheck::gtest, which a driver may do without.
if(PIPECHECK_BUILD_TOOLS OR (fmt_FOUND AND nlohmann_json_FOUND AND yaml-cpp_FOUND
                             AND UTFCPP_INCLUDE_DIR AND TARGET GTest::gmock))
  add_subdirectory(reference/trace)
  add_subdirectory(reports/verdict)
  add_subdirectory(process/subject)
  add_subdirectory(conformance)
else()
  message(STATUS "No pipecheck::gtest: it needs GoogleTest, {fmt}, nlohmann/json, utfcpp and "
                 "yaml-cpp")
endif()

add_subdirectory(fuzz)

if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(recording)
  add_subdirectory(cli)
  add_subdirectory(examples/armnn)
  add_subdirectory(examples/host)
  add_subdirectory(reference/bench)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
  include(cmake/package.cmake)
endif()

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME Lint.IncludesRunOneWay
           COMMAND ${PIPECHECK_PYTHON} -B ${PROJECT_SOURCE_DIR}/ci/checks/includes_test.py)
endif()
