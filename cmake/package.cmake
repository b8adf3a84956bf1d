# What `cmake --install` and `cpack` give, besides the programs, which install themselves.

include(CMakePackageConfigHelpers)

# The public libraries, and those of ours that they link.
get_property(pending GLOBAL PROPERTY PIPECHECK_PUBLIC_LIBRARIES)
set(exported)
while(pending)
  list(POP_FRONT pending library)
  if(library IN_LIST exported)
    continue()
  endif()
  list(APPEND exported ${library})
  get_target_property(links ${library} LINK_LIBRARIES)
  list(FILTER links INCLUDE REGEX "^pipecheck::")
  list(TRANSFORM links REPLACE "::" "_")
  list(APPEND pending ${links})

  get_target_property(folder ${library} SOURCE_DIR)
  if(EXISTS ${folder}/include)
    install(DIRECTORY ${folder}/include/ TYPE INCLUDE)
  endif()
endwhile()
install(TARGETS ${exported} EXPORT pipecheck-targets)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pipecheck)
install(EXPORT pipecheck-targets NAMESPACE pipecheck:: DESTINATION ${package_dir})
configure_package_config_file(cmake/pipecheck-config.cmake.in pipecheck-config.cmake
                              INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(pipecheck-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pipecheck-config.cmake
              ${PROJECT_BINARY_DIR}/pipecheck-config-version.cmake cmake/certification.cmake
              cmake/yaml.cmake fuzz/kit/add_fuzzer.cmake fuzz/kit/packets.dict
        DESTINATION ${package_dir})
install(DIRECTORY fuzz/seeds/cases DESTINATION ${CMAKE_INSTALL_DATADIR}/pipecheck/seeds
        PATTERN *.both.bin EXCLUDE)

install(FILES LICENSE TYPE DOC RENAME copyright)
# Debian's policy asks for a compressed changelog.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(PIPECHECK_PACKAGER "The pipecheck authors <noreply@pipecheck.invalid>" CACHE STRING
    "The maintainer that the Debian package names")
file(WRITE ${PROJECT_BINARY_DIR}/changelog
     "pipecheck (${PROJECT_VERSION}) unstable; urgency=medium\n\n"
     "  * Release ${PROJECT_VERSION}. CHANGELOG.md says how to upgrade.\n\n"
     " -- ${PIPECHECK_PACKAGER}  ${now}\n")
file(ARCHIVE_CREATE OUTPUT ${PROJECT_BINARY_DIR}/changelog.gz PATHS ${PROJECT_BINARY_DIR}/changelog
     FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
install(FILES ${PROJECT_BINARY_DIR}/changelog.gz TYPE DOC)
install(FILES README.md CONTRIBUTING.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "${PIPECHECK_PACKAGER}")
set(CPACK_PACKAGE_DESCRIPTION
    "The pipecheck command, a reference target and host, and C and C++ libraries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libgmock-dev, libyaml-cpp-dev, pkg-config, python3")
include(CPack)
