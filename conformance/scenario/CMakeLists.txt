pipecheck_library(scenario PUBLIC pipecheck::player
                  PRIVATE pipecheck::host pipecheck::trace fmt::fmt-header-only
                          nlohmann_json::nlohmann_json pipecheck_yaml)

pipecheck_embed(scenario built_in/*.yaml built_in.inc)

if(PROJECT_IS_TOP_LEVEL)
  install(FILES scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pipecheck COMPONENT tools)
endif()

pipecheck_tests(scenario pipecheck::mutants pipecheck::scenario)
