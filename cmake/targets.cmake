# How a folder becomes a library and a test program. Tests (*_test.cc) sit beside their code.

include(GNUInstallDirs)
find_package(Threads REQUIRED)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 raises these falsely inside std::string, std::vector and std::optional.
    add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
  endif()
endif()

if(PIPECHECK_BUILD_TESTS)
  enable_testing()
  include(GoogleTest)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  # The system's own first: a version manager's shim takes several times as long to start.
  find_program(PIPECHECK_PYTHON python3 HINTS /usr/bin REQUIRED)
endif()

# pipecheck_library(NAME [PUBLIC libs...] [PRIVATE libs...])
# Builds this folder's sources as pipecheck::NAME. Headers in include/ are the public ones;
# all others are included by their path from the project's root. A library with public headers is
# installed and exported, and so are the libraries that it links.
function(pipecheck_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
  set(target pipecheck_${name})
  add_library(${target} STATIC ${sources})
  add_library(pipecheck::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${target} PUBLIC
                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_property(GLOBAL APPEND PROPERTY PIPECHECK_PUBLIC_LIBRARIES ${target})
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  # These are compiled in, so users of the installed library don't need them.
  list(TRANSFORM ARG_PRIVATE REPLACE "^(fmt::fmt-header-only|nlohmann_json::nlohmann_json|utf8cpp)$"
       "$<BUILD_INTERFACE:\\1>")
  target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# pipecheck_tests(NAME libs...)
# Builds this folder's *_test.cc as NAME_test, unoptimised because that compiles fastest.
function(pipecheck_tests name)
  if(NOT PIPECHECK_BUILD_TESTS)
    return()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
  set(target ${name}_test)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${target} PRIVATE -O0)
  target_compile_definitions(${target} PRIVATE PIPECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               PIPECHECK_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${ARGN} GTest::gmock_main)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()
