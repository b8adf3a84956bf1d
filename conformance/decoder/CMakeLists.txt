find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

pipecheck_library(decoder PUBLIC pipecheck::golden pipecheck::runner
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_options(pipecheck_decoder PRIVATE -O0) # The traces are small.
pipecheck_tests(decoder pipecheck::decoder)
