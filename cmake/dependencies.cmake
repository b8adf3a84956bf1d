# Finds the packages that this configuration needs, and names all missing ones in one message.

set(missing "")

# pipecheck_require(PACKAGE DEBIAN_NAME CONDA_FORGE_NAME)
macro(pipecheck_require package debian conda)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    string(APPEND missing "\n  ${package} (Debian: ${debian}; conda-forge: ${conda})")
  endif()
endmacro()

find_package(Threads REQUIRED)

# Only pipecheck::mocks and pipecheck::gtest need it, unless the tests are built.
if(NOT TARGET GTest::gmock)
  find_package(GTest QUIET)
endif()

# Version 4 of utfcpp keeps its CMake package where find_package does not look.
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)

if(PIPECHECK_BUILD_TOOLS)
  pipecheck_require(CLI11 libcli11-dev cli11)
  pipecheck_require(fmt libfmt-dev fmt)
  pipecheck_require(nlohmann_json nlohmann-json3-dev nlohmann_json)
  pipecheck_require(pugixml libpugixml-dev pugixml)
  pipecheck_require(simdjson libsimdjson-dev simdjson)
  pipecheck_require(tsl-robin-map robin-map-dev tsl_robin_map)
  pipecheck_require(yaml-cpp libyaml-cpp-dev yaml-cpp)
  if(NOT UTFCPP_INCLUDE_DIR)
    string(APPEND missing "\n  utfcpp (Debian: libutfcpp-dev; conda-forge: utfcpp)")
  endif()
  find_path(LIBMD_INCLUDE_DIR sha2.h)
  if(PIPECHECK_STATIC_DEPENDENCIES)
    find_library(LIBMD_LIBRARY libmd.a)
  else()
    find_library(LIBMD_LIBRARY md)
  endif()
  if(NOT LIBMD_INCLUDE_DIR OR NOT LIBMD_LIBRARY)
    string(APPEND missing "\n  libmd (Debian: libmd-dev; conda-forge: libmd)")
  endif()
  find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp)
  if(NOT MUSTACHE_INCLUDE_DIR)
    string(APPEND missing "\n  kainjow/mustache.hpp (Debian: libkainjow-mustache-dev; elsewhere, "
                          "set MUSTACHE_INCLUDE_DIR)")
  endif()
  find_program(CMARK_GFM cmark-gfm)
  if(NOT CMARK_GFM)
    string(APPEND missing "\n  cmark-gfm (Debian: cmark-gfm; conda-forge: cmark-gfm)")
  endif()
else()
  find_package(fmt QUIET)
  find_package(nlohmann_json QUIET)
  find_package(yaml-cpp QUIET)
endif()

if(PIPECHECK_BUILD_TESTS)
  pipecheck_require(rapidcheck librapidcheck-dev rapidcheck)
  if(NOT TARGET GTest::gmock)
    string(APPEND missing "\n  GoogleMock (Debian: libgmock-dev; conda-forge: gmock)")
  endif()
  # The system's own first: a version manager's shim takes several times as long to start.
  find_program(PIPECHECK_PYTHON python3 HINTS /usr/bin)
  if(NOT PIPECHECK_PYTHON)
    string(APPEND missing "\n  Python 3 (Debian: python3; conda-forge: python)")
  endif()
endif()

if(missing)
  message(FATAL_ERROR "pipecheck needs these packages, which were not found:${missing}\n"
                      "docs/installing.md shows how to get them.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/yaml.cmake)

if(NOT PIPECHECK_BUILD_TOOLS)
  return()
endif()

add_library(pipecheck_sha256 UNKNOWN IMPORTED)
set_target_properties(pipecheck_sha256 PROPERTIES IMPORTED_LOCATION ${LIBMD_LIBRARY}
                      INTERFACE_INCLUDE_DIRECTORIES ${LIBMD_INCLUDE_DIR})

# Debian's pugixml::pugixml stands for the shared library.
if(PIPECHECK_STATIC_DEPENDENCIES AND TARGET pugixml::static)
  set(PIPECHECK_PUGIXML pugixml::static)
else()
  set(PIPECHECK_PUGIXML pugixml::pugixml)
endif()
