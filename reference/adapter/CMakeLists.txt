if(NOT TARGET nlohmann_json::nlohmann_json)
  message(STATUS "No pipecheck::adapter: it needs nlohmann/json")
  return()
endif()

pipecheck_library(adapter GUEST PUBLIC pipecheck::target_c
                  PRIVATE pipecheck::target nlohmann_json::nlohmann_json)
# The rest calls only the C API, so that a program can link it with libpipecheck.so.
set_source_files_properties(adapter.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
pipecheck_tests(adapter pipecheck::adapter pipecheck::target)

if(PROJECT_IS_TOP_LEVEL)
  pipecheck_pkg_config(pipecheck-adapter "An adapter. Name it before pipecheck or pipecheck-target"
                       LIBRARIES adapter FLAGS ${PIPECHECK_RUNTIME_FLAGS})
endif()
