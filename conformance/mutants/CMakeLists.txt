if(NOT PIPECHECK_BUILD_TESTS)
  return()
endif()

pipecheck_library(mutants PUBLIC pipecheck::cases pipecheck::mocks nlohmann_json::nlohmann_json)
pipecheck_tests(mutants pipecheck::mutants pipecheck::directory LONG_SUITES EachTestPeer PlainPeers)

add_subdirectory(decoders)
add_subdirectory(program)
