# A project in plain C. It builds by itself against an installed pipecheck, and as part of ours.
cmake_minimum_required(VERSION 3.25)
project(c_driver LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(pipecheck 0.1 REQUIRED)
  enable_testing()
endif()

add_executable(c-driver driver.c)
target_link_libraries(c-driver PRIVATE pipecheck::target_c pipecheck::adapter)
target_compile_definitions(c-driver PRIVATE WITH_ADAPTER)

pipecheck_add_certification(NAME Certification.CDriver OPTIONS --strict COMMAND c-driver)
pipecheck_add_certification(NAME Certification.CDriverValues SCENARIOS cycles.yaml
                            OPTIONS --strict --adapter --filter values.* --filter scenario-*
                            COMMAND c-driver --adapter)
add_test(NAME c_driver_runs_without_a_host COMMAND c-driver 3)
set_tests_properties(c_driver_runs_without_a_host PROPERTIES
                     ENVIRONMENT PIPECHECK_ENDPOINT=${CMAKE_CURRENT_BINARY_DIR}/none)
