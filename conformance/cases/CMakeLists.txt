pipecheck_library(cases PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(pipecheck_cases PRIVATE -O1) # It mostly waits, and this compiles faster.
set_target_properties(pipecheck_cases PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
