pipecheck_program(pipecheck fmt::fmt-header-only
  pipecheck::blackbox
  pipecheck::cases
  pipecheck::decoder
  pipecheck::export
  pipecheck::directory
  pipecheck::html
  pipecheck::monitor
  pipecheck::recording
  pipecheck::reports
  pipecheck::rules
  pipecheck::runner
  pipecheck::summary_formats
  pipecheck::verify
)
add_test(NAME Specification.RuleTablesAreUpToDate
         COMMAND ${PROJECT_SOURCE_DIR}/ci/update-specification --check $<TARGET_FILE:pipecheck>)

# tests/*_test.py run the built command from outside. Each method is a test of its own, so that they
# wait side by side, and they start first because they take longest.
if(PIPECHECK_BUILD_TESTS)
  file(GLOB scripts CONFIGURE_DEPENDS tests/*_test.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    file(STRINGS ${script} methods REGEX "^ *def test_")
    list(TRANSFORM methods REPLACE "^ *def ([A-Za-z0-9_]+).*" "\\1")
    list(REMOVE_DUPLICATES methods)
    foreach(method IN LISTS methods)
      add_test(NAME Cli.${module}.${method}
               COMMAND ${PIPECHECK_PYTHON} -B -m unittest -k *.${method} ${module}
               WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
      set_tests_properties(Cli.${module}.${method} PROPERTIES LABELS cli COST 10
                           TIMEOUT ${PIPECHECK_TEST_TIMEOUT}
                           ENVIRONMENT PIPECHECK=$<TARGET_FILE:pipecheck>)
    endforeach()
  endforeach()

  pipecheck_add_certification(NAME Certification.ReferenceTarget OPTIONS --strict
                              CLAIMS core counters timeline jobs
                              COMMAND pipecheck-target)
  pipecheck_add_certification(NAME Certification.ReferenceTargetBigEndianWithAdapter
                              OPTIONS --strict --adapter --require * CLAIMS values
                              COMMAND pipecheck-target --big-endian --adapter)
  pipecheck_add_certification(NAME Certification.ReferenceHost SIDE host OPTIONS --strict
                              CLAIMS core counters timeline COMMAND pipecheck-host)
  pipecheck_add_certification(NAME Certification.ReferenceHostWithAdapter SIDE host
                              OPTIONS --strict --adapter --require * CLAIMS values
                              COMMAND pipecheck-host --adapter)
  # These work more than they wait.
  set_tests_properties(Certification.ReferenceHost Certification.ReferenceHostWithAdapter
                       PROPERTIES PROCESSORS 4)
endif()
