pipecheck_library(directory PUBLIC pipecheck::cases
                  PRIVATE pipecheck::trace fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(pipecheck_directory PRIVATE -O0) # It reads one small file.
