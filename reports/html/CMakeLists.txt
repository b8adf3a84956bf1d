find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

pipecheck_library(html PUBLIC pipecheck::reports PRIVATE fmt::fmt-header-only)
target_compile_options(pipecheck_html PRIVATE -O1) # No hot path, and it compiles faster.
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
