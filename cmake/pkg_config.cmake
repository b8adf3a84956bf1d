# pipecheck_pkg_config(NAME DESCRIPTION LIBRARIES libs... [FLAGS flags...] [PRIVATE_FLAGS flags...])
# Installs NAME.pc. It names the libraries as they were built, with any postfix.
function(pipecheck_pkg_config name description)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;FLAGS;PRIVATE_FLAGS" ${ARGN})
  list(TRANSFORM ARG_LIBRARIES REPLACE ".+" "-l$<TARGET_FILE_BASE_NAME:pipecheck_\\0>")
  string(JOIN " " libs ${ARG_LIBRARIES} ${ARG_FLAGS})
  string(JOIN " " private_libs ${ARG_PRIVATE_FLAGS})
  # Paths count from the file itself, so that the installation can be moved.
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(file ${PROJECT_BINARY_DIR}/pkgconfig/$<CONFIG>/${name}.pc)
  file(GENERATE OUTPUT ${file} CONTENT "libdir=\${pcfiledir}/..
includedir=\${libdir}/${includedir}

Name: ${name}
Description: ${description} (Arm NN external profiling protocol)
Version: ${PROJECT_VERSION}
Cflags: -I\${includedir}
Libs: -L\${libdir} ${libs}
Libs.private: ${private_libs}
")
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
