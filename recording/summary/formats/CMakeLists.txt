pipecheck_library(summary_formats UNOPTIMISED PUBLIC pipecheck::summary pipecheck::html
                  PRIVATE nlohmann_json::nlohmann_json ${PIPECHECK_FMT})
if(MUSTACHE_INCLUDE_DIR)
  target_include_directories(pipecheck_summary_formats SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
else()
  get_target_property(sources pipecheck_summary_formats SOURCES)
  list(TRANSFORM sources REPLACE "/page\\.cc$" "/unavailable/page.cc")
  set_target_properties(pipecheck_summary_formats PROPERTIES SOURCES "${sources}")
endif()
