pipecheck_library(cases PUBLIC pipecheck::generator pipecheck::scenario
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
pipecheck_tests(cases pipecheck::cases)
