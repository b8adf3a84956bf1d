find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(pipecheck-target adapter.cc main.cc workload.cc)
# The work is done in the library, and CLI11 and nlohmann/json are slow to optimise.
target_compile_options(pipecheck-target PRIVATE -O0)
target_compile_definitions(pipecheck-target PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
target_include_directories(pipecheck-target PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck-target PRIVATE pipecheck::target CLI11::CLI11
                                               nlohmann_json::nlohmann_json)
install(TARGETS pipecheck-target COMPONENT tools)

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME TargetProgram.AnswersAdapterRequestsAndRefusesBadUsage
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh $<TARGET_FILE:pipecheck-target>)
endif()
