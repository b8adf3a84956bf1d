# *_test.py run the built command from outside. Each method is a test of its own, so that they wait
# side by side, and they start first because they take longest.
function(add_python_test module method)
  set(name Cli.${module}.${method})
  if(TEST ${name})
    return() # It runs the methods of that name in all classes.
  endif()
  add_test(NAME ${name} COMMAND ${PIPECHECK_PYTHON} -B -m unittest -k *.${method} ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # unittest exits with 0 after a skip, and when it finds no test.
  set_tests_properties(${name} PROPERTIES LABELS "cli;${ARGN}" COST 10
                       SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=[0-9]+\\)\n$"
                       FAIL_REGULAR_EXPRESSION "\nRan 0 tests"
                       TIMEOUT ${PIPECHECK_TEST_TIMEOUT}
                       ENVIRONMENT PIPECHECK=$<TARGET_FILE:pipecheck>)
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  file(STRINGS ${script} lines REGEX "^class |^ *def test_|^ *@long_test$" ENCODING UTF-8)
  foreach(line IN LISTS lines)
    if(line MATCHES "@long_test$")
      set(label long)
      continue()
    elseif(line MATCHES "^class ")
      set(class_label ${label})
    elseif(line MATCHES "def ([A-Za-z0-9_]+)")
      add_python_test(${module} ${CMAKE_MATCH_1} ${class_label} ${label})
    endif()
    unset(label)
  endforeach()
endforeach()
