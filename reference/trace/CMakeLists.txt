pipecheck_library(trace PUBLIC pipecheck::wire PRIVATE ${PIPECHECK_FMT} nlohmann_json::nlohmann_json)
target_include_directories(pipecheck_trace SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
pipecheck_tests(trace pipecheck::trace nlohmann_json::nlohmann_json)
