# The target library in someone else's process: its signals, forks, plugins, memory and descriptors.
if(NOT PIPECHECK_BUILD_TESTS OR NOT TARGET pipecheck_shared)
  return()
endif()

pipecheck_tests(guests pipecheck::target pipecheck::target_c ${CMAKE_DL_LIBS}
                LONG_SUITES EachAllocation Memory)
add_library(guest_plugin MODULE plugin.cc)
target_link_libraries(guest_plugin PRIVATE pipecheck::target_c)
target_compile_definitions(guests_test PRIVATE GUEST_PLUGIN="$<TARGET_FILE:guest_plugin>"
                                               SHARED_LIBRARY="$<TARGET_FILE:pipecheck_shared>")
add_dependencies(guests_test guest_plugin pipecheck_shared)
add_test(NAME Guests.OnlyTheApiIsExported
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.sh $<TARGET_FILE:pipecheck_shared>
                 $<TARGET_FILE:guest_plugin>)
