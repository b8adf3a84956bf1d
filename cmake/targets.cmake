# How a folder becomes a library, a program or a test. Tests (*_test.cc) sit beside their code.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  # Programs get -fPIC too, so that they can share the libraries' precompiled header.
  add_compile_options(-fPIC -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 raises these falsely inside std::string, std::vector and std::optional.
    add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
    if(CMAKE_CXX_COMPILER_VERSION MATCHES "^13\\.")
      add_compile_options(-Wno-array-bounds) # Raised falsely where fmt 9 formats a double.
    endif()
  endif()
  # All that is installed, and the examples: what ci/build builds.
  add_custom_target(product)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/precompiled_headers.cmake)

if(PIPECHECK_BUILD_TESTS)
  enable_testing()
  include(GoogleTest)
endif()

function(pipecheck_add_to_product target)
  if(PROJECT_IS_TOP_LEVEL)
    add_dependencies(product ${target})
  endif()
endfunction()

# For code that is linked into other people's programs and plugins. A symbol that GCC marks as
# unique is shared by all copies, and keeps a plugin from being unloaded.
function(pipecheck_hide_symbols target)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
endfunction()

# A vendor's flags may have switched off parts of the language that our code relies on.
function(pipecheck_insist_on_language target)
  target_compile_options(${target} PRIVATE -fexceptions -fthreadsafe-statics -fno-fast-math)
endfunction()

# pipecheck_library(NAME [GUEST] [PUBLIC libs...] [PRIVATE libs...])
# Builds this folder's sources as pipecheck::NAME. Headers in include/ are the public ones;
# all others are included by their path from the project's root. A library with public headers is
# installed and exported, and so are the libraries that it links. A GUEST goes into drivers.
function(pipecheck_library name)
  cmake_parse_arguments(ARG GUEST "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  set(target pipecheck_${name})
  add_library(${target} STATIC ${sources})
  add_library(pipecheck::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  if(ARG_GUEST OR NOT PROJECT_IS_TOP_LEVEL)
    pipecheck_insist_on_language(${target})
  endif()
  if(ARG_GUEST)
    pipecheck_hide_symbols(${target})
  else()
    pipecheck_use_precompiled_header(${target} product)
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC
                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_property(GLOBAL APPEND PROPERTY PIPECHECK_PUBLIC_LIBRARIES ${target})
    pipecheck_add_to_product(${target})
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  # These are compiled in, so users of the installed library don't need them.
  list(TRANSFORM ARG_PRIVATE REPLACE "^(fmt::fmt-header-only|nlohmann_json::nlohmann_json)$"
       "$<BUILD_INTERFACE:\\1>")
  target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# pipecheck_program(NAME libs...)
# Builds and installs this folder's sources as a program. Its work is done in the libraries.
function(pipecheck_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  add_executable(${name} ${sources})
  pipecheck_use_precompiled_header(${name} product)
  target_compile_definitions(${name} PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN} CLI11::CLI11)
  # Reports name a program by it. Not every toolchain adds one unasked.
  target_link_options(${name} PRIVATE LINKER:--build-id)
  install(TARGETS ${name} COMPONENT tools)
  pipecheck_add_to_product(${name})
endfunction()

# pipecheck_tests(NAME libs... [LONG_SUITES suites...])
# Builds this folder's *_test.cc as NAME_test. Its tests get the label NAME, and those of the named
# GoogleTest suites also the label `long`.
function(pipecheck_tests name)
  cmake_parse_arguments(ARG "" "" LONG_SUITES ${ARGN})
  if(NOT PIPECHECK_BUILD_TESTS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
  set(target ${name}_test)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Optimising a test's own code would take longer than running it.
  target_compile_options(${target} PRIVATE -O0)
  pipecheck_use_precompiled_header(${target} tests)
  target_compile_definitions(${target} PRIVATE PIPECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               PIPECHECK_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${ARG_UNPARSED_ARGUMENTS} GTest::gmock_main)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT ${PIPECHECK_TEST_TIMEOUT} LABELS ${name})
  if(ARG_LONG_SUITES)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}_long.cmake)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/long_suites.cmake.in ${script} @ONLY)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
  endif()
endfunction()

# Gives a library's sources the file `output` to include: a list of the stems and texts of the files
# that match `pattern`.
function(pipecheck_embed library pattern output)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    cmake_path(GET file STEM name)
    string(APPEND entries "{\"${name}\", R\"asset(${text})asset\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
  target_include_directories(pipecheck_${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
