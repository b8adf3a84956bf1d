pipecheck_library(target_c GUEST PRIVATE pipecheck::target)
# The C header includes the inline path, which it shares with C++.
set(fast_path $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/reference/target/include>)
target_include_directories(pipecheck_target_c PUBLIC ${fast_path})
pipecheck_tests(target_c pipecheck::target_c pipecheck::mocks pipecheck::host)

# A project without C++ links with the C compiler. The runtime must follow our last library.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+.*|m)$")
list(REMOVE_DUPLICATES runtime)
target_link_libraries(pipecheck_wire INTERFACE "$<$<LINK_LANGUAGE:C>:${runtime}>")

# The standard library's templates are always visible, unless the linker is told otherwise.
# Zig's linker refuses this option.
include(CheckLinkerFlag)
check_linker_flag(CXX -Wl,--exclude-libs,libpipecheck_wire.a PIPECHECK_LINKER_HIDES_ARCHIVES)
if(PIPECHECK_LINKER_HIDES_ARCHIVES)
  set(hide_archives target transport wire)
  list(TRANSFORM hide_archives REPLACE ".+" "$<TARGET_FILE_NAME:pipecheck::\\0>")
  list(JOIN hide_archives : hide_archives)
  string(PREPEND hide_archives -Wl,--exclude-libs,)
  target_link_options(pipecheck_wire INTERFACE ${hide_archives})
endif()

# libpipecheck.so and libpipecheck.a each hold the C API with all that it needs.
if(PROJECT_IS_TOP_LEVEL)
  add_library(pipecheck_archive STATIC)
  foreach(name target_c target transport wire)
    target_sources(pipecheck_archive PRIVATE $<TARGET_OBJECTS:pipecheck_${name}>)
    add_dependencies(pipecheck_archive pipecheck_${name})
  endforeach()
  set_target_properties(pipecheck_archive PROPERTIES OUTPUT_NAME pipecheck LINKER_LANGUAGE CXX)
  pipecheck_add_to_product(pipecheck_archive)
  install(TARGETS pipecheck_archive)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-static( |$)" AND NOT PIPECHECK_BUILD_FUZZERS)
  get_target_property(sources pipecheck_target_c SOURCES)
  add_library(pipecheck_shared SHARED ${sources})
  add_library(pipecheck::shared ALIAS pipecheck_shared)
  pipecheck_hide_symbols(pipecheck_shared)
  pipecheck_insist_on_language(pipecheck_shared)
  set(map ${CMAKE_CURRENT_SOURCE_DIR}/libpipecheck.map)
  set_target_properties(pipecheck_shared PROPERTIES OUTPUT_NAME pipecheck EXPORT_NAME shared
                        SOVERSION 1 VERSION 1.1.0 LINK_DEPENDS ${map})
  target_compile_definitions(pipecheck_shared PRIVATE PIPECHECK_SHARED)
  target_include_directories(pipecheck_shared PRIVATE ${PROJECT_SOURCE_DIR} PUBLIC ${fast_path}
                             $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(pipecheck_shared PRIVATE pipecheck::target)
  target_link_options(pipecheck_shared PRIVATE LINKER:--version-script=${map})
  pipecheck_add_to_product(pipecheck_shared)
  install(TARGETS pipecheck_shared EXPORT pipecheck-targets)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(guests)
  list(TRANSFORM runtime PREPEND -l)
  set(PIPECHECK_RUNTIME_FLAGS ${runtime} -pthread CACHE INTERNAL "What a C compiler must link too")
  # Without the shared library, every link is a static one.
  set(when_static FLAGS)
  if(TARGET pipecheck_shared)
    set(when_static PRIVATE_FLAGS)
  endif()
  pipecheck_pkg_config(pipecheck "The reference target, as a C library"
                       LIBRARIES archive ${when_static} ${PIPECHECK_RUNTIME_FLAGS})
  pipecheck_pkg_config(pipecheck-target "The reference target, for C and C++"
                       LIBRARIES target_c target transport wire
                       FLAGS ${PIPECHECK_RUNTIME_FLAGS} ${hide_archives})
endif()
