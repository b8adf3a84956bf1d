# Built only where Debian's Arm NN is installed.
find_library(ARMNN_LIBRARY armnn)
find_file(ARMNN_BACKEND Arm_CpuRef_backend.so
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/armnn22 NO_DEFAULT_PATH)
if(NOT ARMNN_LIBRARY OR NOT ARMNN_BACKEND)
  return()
endif()
cmake_path(GET ARMNN_BACKEND PARENT_PATH backends)

add_library(debian_armnn INTERFACE)
target_compile_definitions(debian_armnn INTERFACE ARMNN_BACKENDS_DIR="${backends}")
target_link_libraries(debian_armnn INTERFACE ${ARMNN_LIBRARY} Threads::Threads)

add_executable(armnn-example main.cc)
target_link_libraries(armnn-example PRIVATE debian_armnn)

if(PIPECHECK_BUILD_TESTS)
  pipecheck_add_certification(NAME Certification.ArmNN KNOWN_FAILURES known-failures.txt
                              OPTIONS --strict COMMAND armnn-example)
endif()
