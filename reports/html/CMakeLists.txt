pipecheck_library(html UNOPTIMISED PUBLIC pipecheck::reports PRIVATE ${PIPECHECK_FMT})
if(NOT MUSTACHE_INCLUDE_DIR)
  set_target_properties(pipecheck_html PROPERTIES SOURCES
                        ${CMAKE_CURRENT_SOURCE_DIR}/unavailable/html.cc)
  return()
endif()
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
target_include_directories(pipecheck_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
