pipecheck_library(scenario PUBLIC pipecheck::player
                  PRIVATE pipecheck::host pipecheck::trace fmt::fmt-header-only
                          nlohmann_json::nlohmann_json pipecheck_yaml)

# The files of built_in/ go into the program, as a list of ids and texts.
file(GLOB scenarios CONFIGURE_DEPENDS built_in/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scenarios})
set(entries "")
foreach(scenario IN LISTS scenarios)
  file(READ ${scenario} text)
  cmake_path(GET scenario STEM id)
  string(APPEND entries "{\"${id}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in.inc CONTENT "@entries@" @ONLY)
target_include_directories(pipecheck_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

if(PROJECT_IS_TOP_LEVEL)
  install(FILES scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pipecheck COMPONENT tools)
endif()

pipecheck_tests(scenario pipecheck::mutants pipecheck::scenario)
