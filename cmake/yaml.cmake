# After find_package(yaml-cpp): gives it one name, pipecheck_yaml, in our build and where pipecheck
# is installed. Before version 0.8, its own has no namespace.
if(yaml-cpp_FOUND AND NOT TARGET pipecheck_yaml)
  add_library(pipecheck_yaml INTERFACE IMPORTED)
  if(PIPECHECK_STATIC_DEPENDENCIES)
    # Debian's CMake package stands for the shared library.
    find_library(PIPECHECK_YAML_LIBRARY libyaml-cpp.a REQUIRED)
    find_path(PIPECHECK_YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
    target_link_libraries(pipecheck_yaml INTERFACE ${PIPECHECK_YAML_LIBRARY})
    target_include_directories(pipecheck_yaml INTERFACE ${PIPECHECK_YAML_INCLUDE_DIR})
  elseif(TARGET yaml-cpp::yaml-cpp)
    target_link_libraries(pipecheck_yaml INTERFACE yaml-cpp::yaml-cpp)
  else()
    target_link_libraries(pipecheck_yaml INTERFACE yaml-cpp)
  endif()
endif()
