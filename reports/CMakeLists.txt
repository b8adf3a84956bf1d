find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

pipecheck_library(reports PUBLIC pipecheck::trace
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_options(pipecheck_reports PRIVATE -O1) # No hot path, and it compiles faster.
pipecheck_tests(reports pipecheck::reports pugixml::pugixml)

add_subdirectory(export)
add_subdirectory(html)
