pipecheck_library(target_c PRIVATE pipecheck::target)
pipecheck_tests(target_c pipecheck::target_c pipecheck::mocks pipecheck::host)

# A project without C++ links with the C compiler. The runtime must follow our last library.
target_link_libraries(pipecheck_wire INTERFACE "$<$<LINK_LANGUAGE:C>:stdc++;m>")

if(PROJECT_IS_TOP_LEVEL)
  # Paths count from the file itself, so that the installation can be moved.
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(pipecheck-target.pc.in pipecheck-target.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pipecheck-target.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
