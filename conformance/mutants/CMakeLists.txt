if(NOT PIPECHECK_BUILD_TESTS)
  return()
endif()

pipecheck_library(mutants PUBLIC pipecheck::cases pipecheck::mocks nlohmann_json::nlohmann_json)
target_compile_options(pipecheck_mutants PRIVATE -O0) # Hundreds of small functions.
set_target_properties(pipecheck_mutants PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
pipecheck_tests(mutants pipecheck::mutants pipecheck::directory)

add_subdirectory(decoders)
add_subdirectory(program)
