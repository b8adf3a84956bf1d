pipecheck_library(export PUBLIC pipecheck::trace
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
