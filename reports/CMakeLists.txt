pipecheck_library(reports PUBLIC pipecheck::trace pipecheck::verdict
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json ${PIPECHECK_PUGIXML})
set(PIPECHECK_SPECIFICATION_URL docs/specification.md CACHE STRING
    "Where the links in reports find the specification")
target_compile_definitions(pipecheck_reports
                           PRIVATE PIPECHECK_SPECIFICATION_URL="${PIPECHECK_SPECIFICATION_URL}")
pipecheck_tests(reports pipecheck::reports ${PIPECHECK_PUGIXML})

add_subdirectory(html)
