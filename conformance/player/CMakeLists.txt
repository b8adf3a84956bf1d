pipecheck_library(player PUBLIC pipecheck::ledger
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
