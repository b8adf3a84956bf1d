find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(pipecheck-host adapter.cc main.cc output.cc summary.cc)
# The work is done in the library, and CLI11 is slow to optimise.
target_compile_options(pipecheck-host PRIVATE -O0)
target_compile_definitions(pipecheck-host PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
target_include_directories(pipecheck-host PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck-host PRIVATE pipecheck::host pipecheck::trace CLI11::CLI11
                      fmt::fmt-header-only nlohmann_json::nlohmann_json)
install(TARGETS pipecheck-host COMPONENT tools)

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME HostProgram.ServesTheReferenceTargetAndRefusesBadUsage
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh ${PROJECT_BINARY_DIR}/bin)
endif()
