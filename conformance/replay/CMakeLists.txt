pipecheck_library(replay UNOPTIMISED
                  PUBLIC pipecheck::cases pipecheck::monitor pipecheck::reports pipecheck::transport
                  PRIVATE ${PIPECHECK_FMT} nlohmann_json::nlohmann_json)
