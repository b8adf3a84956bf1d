find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(rules)
add_subdirectory(monitor)
if(PIPECHECK_BUILD_TOOLS)
  add_subdirectory(runner)
endif()
