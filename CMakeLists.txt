cmake_minimum_required(VERSION 3.25)
project(pipecheck VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Conformance suite for the Arm NN external profiling protocol")

option(PIPECHECK_BUILD_TOOLS "Build the pipecheck command and the reference programs"
       ${PROJECT_IS_TOP_LEVEL})
option(PIPECHECK_BUILD_TESTS "Build pipecheck's own tests" ${PROJECT_IS_TOP_LEVEL})

include(cmake/targets.cmake)

add_subdirectory(reference)
add_subdirectory(mocks)

if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(reports)
endif()

add_subdirectory(conformance)

if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(cli)
  add_subdirectory(examples/armnn)
endif()
