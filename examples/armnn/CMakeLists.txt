# Built only where Debian's Arm NN is installed. Its ABI version, 22 or 33, names the backends' folder.
find_library(ARMNN_LIBRARY armnn)
find_path(ARMNN_BACKENDS Arm_CpuRef_backend.so PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}
          PATH_SUFFIXES armnn22 armnn33 NO_DEFAULT_PATH)
file(REMOVE ${PROJECT_BINARY_DIR}/armnn-release)
if(NOT ARMNN_LIBRARY OR NOT ARMNN_BACKENDS)
  if(PIPECHECK_BUILD_TESTS)
    add_test(NAME Certification.ArmNN COMMAND sh -c "echo Arm NN is not installed. && exit 77")
    set_tests_properties(Certification.ArmNN PROPERTIES SKIP_RETURN_CODE 77)
  endif()
  return()
endif()
if(ARMNN_BACKENDS MATCHES "22$")
  set(release 20.08)
  set(known_failures known-failures.txt)
else()
  set(release 23.08)
  set(known_failures known-failures-23.08.txt)
endif()
# For the scripts of ci/.
file(WRITE ${PROJECT_BINARY_DIR}/armnn-release "${release} examples/armnn/${known_failures}\n")

add_library(debian_armnn INTERFACE)
target_compile_definitions(debian_armnn INTERFACE ARMNN_BACKENDS_DIR="${ARMNN_BACKENDS}")
# 23.08 deprecates the only call that adds an addition layer in both releases.
target_compile_options(debian_armnn INTERFACE -Wno-deprecated-declarations)
target_link_libraries(debian_armnn INTERFACE ${ARMNN_LIBRARY} Threads::Threads)

add_executable(armnn-example main.cc)
add_executable(armnn-networks networks.cc)
foreach(program armnn-example armnn-networks)
  target_link_libraries(${program} PRIVATE debian_armnn)
  pipecheck_add_to_product(${program})
endforeach()

if(PIPECHECK_BUILD_TESTS)
  add_executable(armnn-puppet testing/puppet.cc)
  set_target_properties(armnn-puppet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(armnn-puppet PRIVATE -O0)
  target_link_libraries(armnn-puppet PRIVATE debian_armnn)

  pipecheck_add_certification(NAME Certification.ArmNN KNOWN_FAILURES ${known_failures}
                              OPTIONS --strict COMMAND armnn-example)
endif()
