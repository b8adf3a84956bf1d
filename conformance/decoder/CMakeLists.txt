pipecheck_library(decoder UNOPTIMISED
                  PUBLIC pipecheck::golden pipecheck::runner
                  PRIVATE pipecheck::cases ${PIPECHECK_FMT} nlohmann_json::nlohmann_json)
pipecheck_tests(decoder pipecheck::decoder)
