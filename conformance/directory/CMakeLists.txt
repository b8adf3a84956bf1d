pipecheck_library(directory PUBLIC pipecheck::cases
                  PRIVATE pipecheck::trace fmt::fmt-header-only nlohmann_json::nlohmann_json)
