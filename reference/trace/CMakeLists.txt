pipecheck_library(trace PUBLIC pipecheck::wire
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_include_directories(pipecheck_trace SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
pipecheck_tests(trace pipecheck::trace nlohmann_json::nlohmann_json)

# pipecheck::gtest needs neither, so its users don't need their libraries.
if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(dump)
  add_subdirectory(reader)
endif()
