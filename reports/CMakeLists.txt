pipecheck_library(reports UNOPTIMISED
                  PUBLIC pipecheck::trace
                  PRIVATE ${PIPECHECK_FMT} nlohmann_json::nlohmann_json ${PIPECHECK_PUGIXML})
pipecheck_tests(reports pipecheck::reports ${PIPECHECK_PUGIXML})

add_subdirectory(export)
add_subdirectory(html)
