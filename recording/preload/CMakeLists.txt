# Built only where Arm NN's headers are. conformance/runner/armnn_preload.cc knows its place.
find_path(ARMNN_INCLUDE_DIR armnn/IRuntime.hpp)
if(NOT ARMNN_INCLUDE_DIR)
  return()
endif()

add_library(armnn-preload MODULE armnn_preload.cc)
set_target_properties(armnn-preload PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pipecheck)
target_include_directories(armnn-preload SYSTEM PRIVATE ${ARMNN_INCLUDE_DIR})
# It is loaded into programs that have no sanitizer's runtime, and must not replace their templates.
target_compile_options(armnn-preload PRIVATE -fno-sanitize=all)
target_link_options(armnn-preload PRIVATE -fno-sanitize=all LINKER:--no-undefined
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(armnn-preload PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS armnn-preload LIBRARY DESTINATION lib/pipecheck COMPONENT tools)
pipecheck_add_to_product(armnn-preload)
