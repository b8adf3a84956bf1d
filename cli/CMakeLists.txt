pipecheck_program(pipecheck fmt::fmt-header-only
  pipecheck::blackbox
  pipecheck::cases
  pipecheck::decoder
  pipecheck::export
  pipecheck::directory
  pipecheck::html
  pipecheck::monitor
  pipecheck::proxy
  pipecheck::recording
  pipecheck::reports
  pipecheck::rules
  pipecheck::runner
  pipecheck::scenario
  pipecheck::summary_formats
  pipecheck::trace_dump
  pipecheck::trace_reader
  pipecheck::verify
)
add_test(NAME Specification.RuleTablesAreUpToDate
         COMMAND ${PROJECT_SOURCE_DIR}/ci/checks/update-specification
                 --check $<TARGET_FILE:pipecheck>)

if(PIPECHECK_BUILD_TESTS)
  add_subdirectory(tests)

  # Under a sanitizer, some rules are skipped, as docs/debugging.md says.
  if(NOT pipecheck_sanitized)
    set(all_rules --require *)
    set(host_claims CLAIMS core counters timeline)
    set(host_adapter_claims CLAIMS values)
  endif()
  pipecheck_add_certification(NAME Certification.ReferenceTarget OPTIONS --strict
                              CLAIMS core counters timeline jobs
                              COMMAND pipecheck-target)
  pipecheck_add_certification(NAME Certification.ReferenceTargetBigEndianWithAdapter
                              OPTIONS --strict --adapter ${all_rules} CLAIMS values
                              COMMAND pipecheck-target --big-endian --adapter)
  pipecheck_add_certification(NAME Certification.ReferenceHost SIDE host OPTIONS --strict
                              ${host_claims} COMMAND pipecheck-host)
  pipecheck_add_certification(NAME Certification.ReferenceHostWithAdapter SIDE host
                              OPTIONS --strict --adapter ${all_rules} ${host_adapter_claims}
                              COMMAND pipecheck-host --adapter)
  # These work more than they wait.
  set_tests_properties(Certification.ReferenceHost Certification.ReferenceHostWithAdapter
                       PROPERTIES PROCESSORS 4)
  set_property(TEST Certification.ReferenceTargetBigEndianWithAdapter
                    Certification.ReferenceHostWithAdapter APPEND PROPERTY LABELS long)
endif()
