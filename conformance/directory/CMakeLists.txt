pipecheck_library(directory UNOPTIMISED
                  PUBLIC pipecheck::cases
                  PRIVATE pipecheck::trace ${PIPECHECK_FMT} nlohmann_json::nlohmann_json)
