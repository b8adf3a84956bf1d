pipecheck_library(cases UNOPTIMISED
                  PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
