pipecheck_library(summary_formats PUBLIC pipecheck::compare pipecheck::html
                  PRIVATE nlohmann_json::nlohmann_json fmt::fmt-header-only)
target_include_directories(pipecheck_summary_formats SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
