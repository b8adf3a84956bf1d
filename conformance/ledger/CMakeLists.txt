pipecheck_library(ledger PUBLIC pipecheck::blame pipecheck::model
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
