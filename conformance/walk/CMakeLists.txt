pipecheck_library(walk PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
pipecheck_tests(walk pipecheck::walk)
