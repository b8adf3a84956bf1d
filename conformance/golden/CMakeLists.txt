pipecheck_library(golden PUBLIC pipecheck::trace PRIVATE nlohmann_json::nlohmann_json)

# Programs find the traces from their own place, the same way when built and when installed.
set(destination ${CMAKE_INSTALL_DATADIR}/pipecheck/golden)
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_DATADIR}/pipecheck/golden)
target_compile_definitions(pipecheck_golden PRIVATE PIPECHECK_GOLDEN_FROM_BIN="${from_bin}")
cmake_path(APPEND PROJECT_BINARY_DIR bin ${from_bin} OUTPUT_VARIABLE link)
cmake_path(NORMAL_PATH link)
cmake_path(GET link PARENT_PATH link_folder)
file(MAKE_DIRECTORY ${link_folder})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)

install(DIRECTORY valid unusual real invalid DESTINATION ${destination} COMPONENT tools)
install(FILES index.json DESTINATION ${destination} COMPONENT tools)
install(PROGRAMS tools/decoder.py DESTINATION ${destination}/tools COMPONENT tools)

if(PIPECHECK_BUILD_TESTS)
  add_test(NAME Golden.NoByteHasChanged
           COMMAND ${PIPECHECK_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/generate.py --check)
endif()
