find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(utf8cpp REQUIRED)

pipecheck_library(trace PUBLIC pipecheck::wire
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json utf8cpp)
pipecheck_tests(trace pipecheck::trace)
