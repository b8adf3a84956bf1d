pipecheck_library(html PUBLIC pipecheck::reports PRIVATE pipecheck::trace_dump fmt::fmt-header-only)
target_include_directories(pipecheck_html SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

pipecheck_embed(html assets/* assets.inc)

# The specification goes into the program too, as HTML.
set(specification ${PROJECT_SOURCE_DIR}/docs/specification.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${specification})
execute_process(COMMAND ${CMARK_GFM} --extension table ${specification} OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT specification.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
target_compile_options(pipecheck_html PRIVATE -Wno-overlength-strings)
