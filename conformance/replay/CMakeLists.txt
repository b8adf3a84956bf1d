pipecheck_library(replay
                  PUBLIC pipecheck::cases pipecheck::monitor pipecheck::reports pipecheck::transport
                  PRIVATE pipecheck::trace_reader fmt::fmt-header-only nlohmann_json::nlohmann_json)
