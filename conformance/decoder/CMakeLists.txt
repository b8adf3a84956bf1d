pipecheck_library(decoder PUBLIC pipecheck::golden pipecheck::runner
                  PRIVATE pipecheck::cases fmt::fmt-header-only nlohmann_json::nlohmann_json)
pipecheck_tests(decoder pipecheck::decoder)
