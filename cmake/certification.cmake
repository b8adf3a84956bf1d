# pipecheck_add_certification(NAME test [SIDE target|host] [KNOWN_FAILURES file]
#                             [CLAIMS feature...] [OPTIONS option...] COMMAND program [argument...])
# Adds a test that passes if the program conforms. `program` may be an executable of this build.
function(pipecheck_add_certification)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME;SIDE;KNOWN_FAILURES" "CLAIMS;OPTIONS;COMMAND")
  if(NOT DEFINED ARG_SIDE)
    set(ARG_SIDE target)
  endif()
  if(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "pipecheck_add_certification does not take ${ARG_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED ARG_NAME OR NOT DEFINED ARG_COMMAND)
    message(FATAL_ERROR "pipecheck_add_certification needs a NAME and a COMMAND")
  elseif(NOT ARG_SIDE MATCHES "^(target|host)$")
    message(FATAL_ERROR "pipecheck_add_certification: SIDE is target or host, not ${ARG_SIDE}")
  endif()

  if(TARGET pipecheck)
    set(pipecheck pipecheck)
  else()
    get_property(hint GLOBAL PROPERTY PIPECHECK_PROGRAM_HINT)
    find_program(PIPECHECK_PROGRAM pipecheck HINTS "${hint}")
    if(NOT PIPECHECK_PROGRAM)
      message(FATAL_ERROR "${ARG_NAME} needs the pipecheck command. Install it, give its path in "
                          "PIPECHECK_PROGRAM, or set PIPECHECK_BUILD_TOOLS to ON.")
    endif()
    set(pipecheck "${PIPECHECK_PROGRAM}")
  endif()

  if(DEFINED ARG_KNOWN_FAILURES)
    cmake_path(ABSOLUTE_PATH ARG_KNOWN_FAILURES)
    list(APPEND ARG_OPTIONS --known-failures "${ARG_KNOWN_FAILURES}")
  endif()
  foreach(feature IN LISTS ARG_CLAIMS)
    list(APPEND ARG_OPTIONS --claim "${feature}")
  endforeach()
  list(POP_FRONT ARG_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()

  add_test(NAME "${ARG_NAME}"
           COMMAND "${pipecheck}" ${ARG_SIDE} ${ARG_OPTIONS} -- "${program}" ${ARG_COMMAND})
  # Where namespaces are forbidden, all certifications share one socket name. They take
  # turns, so they start early.
  set_tests_properties("${ARG_NAME}" PROPERTIES LABELS pipecheck RESOURCE_LOCK pipecheck COST 20)
endfunction()
