# Built only where Arm NN's headers are. process/armnn_preload.cc knows its place.
find_path(ARMNN_INCLUDE_DIR armnn/IRuntime.hpp)
if(NOT ARMNN_INCLUDE_DIR)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(armnn-preload MODULE ${sources} ${PROJECT_SOURCE_DIR}/reference/target/dialer.cc
            ${PROJECT_SOURCE_DIR}/reference/target/quiet_thread.cc)
set_target_properties(armnn-preload PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pipecheck)
target_include_directories(armnn-preload PRIVATE ${PROJECT_SOURCE_DIR}
                           ${PROJECT_SOURCE_DIR}/reference/target/include)
target_include_directories(armnn-preload SYSTEM PRIVATE ${ARMNN_INCLUDE_DIR})
# It is loaded into any program. So it brings no sanitizer's runtime and no libstdc++ that could
# take the place of the program's own, and exports nothing but its hooks.
target_compile_options(armnn-preload PRIVATE -fno-sanitize=all)
target_link_options(armnn-preload PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--no-undefined
                    LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(armnn-preload PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

set(libraries pipecheck_relay pipecheck_transport pipecheck_wire)
if(pipecheck_sanitized)
  # Those libraries then need the sanitizer's runtime, so their sources are compiled again.
  set_target_properties(armnn-preload PROPERTIES UNITY_BUILD OFF)
  foreach(library IN LISTS libraries)
    # CMake adds a library's unity file to its sources.
    target_sources(armnn-preload PRIVATE
                   $<FILTER:$<TARGET_PROPERTY:${library},SOURCES>,EXCLUDE,/Unity/>)
    target_include_directories(armnn-preload PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  endforeach()
else()
  target_link_libraries(armnn-preload PRIVATE ${libraries})
endif()

install(TARGETS armnn-preload LIBRARY DESTINATION lib/pipecheck COMPONENT tools)
pipecheck_add_to_product(armnn-preload)
