pipecheck_library(html PUBLIC pipecheck::reports PRIVATE fmt::fmt-header-only)
target_include_directories(pipecheck_html SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

# The files of assets/ go into the program, as a list of names and texts.
file(GLOB assets CONFIGURE_DEPENDS assets/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(entries "")
foreach(asset IN LISTS assets)
  file(READ ${asset} text)
  cmake_path(GET asset STEM name)
  string(APPEND entries "{\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT assets.inc CONTENT "@entries@" @ONLY)

# So does the specification, as HTML.
set(specification ${PROJECT_SOURCE_DIR}/docs/specification.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${specification})
execute_process(COMMAND ${CMARK_GFM} --extension table ${specification} OUTPUT_VARIABLE text
                COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT specification.inc CONTENT "R\"asset(@text@)asset\"" @ONLY)
target_compile_options(pipecheck_html PRIVATE -Wno-overlength-strings)

target_include_directories(pipecheck_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
