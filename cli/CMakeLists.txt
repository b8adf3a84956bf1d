find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_executable(pipecheck ${sources})
# The work is done in the libraries, and CLI11 is slow to optimise.
target_compile_options(pipecheck PRIVATE -O0)
# The linker keeps the first copy of each template that it meets, so optimised ones must come first.
target_link_options(pipecheck PRIVATE LINKER:--whole-archive $<TARGET_FILE:pipecheck::wire>
                    $<TARGET_FILE:pipecheck::trace> $<TARGET_FILE:pipecheck::monitor>
                    $<TARGET_FILE:pipecheck::export> LINKER:--no-whole-archive)
set_target_properties(pipecheck PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(pipecheck PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
target_include_directories(pipecheck PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck PRIVATE CLI11::CLI11 fmt::fmt-header-only
  pipecheck::blackbox
  pipecheck::cases
  pipecheck::decoder
  pipecheck::export
  pipecheck::html
  pipecheck::directory
  pipecheck::monitor
  pipecheck::recording
  pipecheck::reports
  pipecheck::rules
  pipecheck::runner
)
add_test(NAME Specification.RuleTablesAreUpToDate
         COMMAND ${PROJECT_SOURCE_DIR}/ci/update-specification --check $<TARGET_FILE:pipecheck>)
install(TARGETS pipecheck COMPONENT tools)

# tests/*_test.py run the built command from outside.
if(PIPECHECK_BUILD_TESTS)
  file(GLOB scripts CONFIGURE_DEPENDS tests/*_test.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    add_test(NAME Cli.${name} COMMAND ${PIPECHECK_PYTHON} -B -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    set_tests_properties(Cli.${name} PROPERTIES TIMEOUT 300 LABELS cli
                         ENVIRONMENT PIPECHECK=$<TARGET_FILE:pipecheck>)
  endforeach()

  pipecheck_add_certification(NAME Certification.ReferenceTarget OPTIONS --strict
                              COMMAND pipecheck-target)
  pipecheck_add_certification(NAME Certification.ReferenceTargetBigEndianWithAdapter
                              OPTIONS --strict --adapter --require *
                              COMMAND pipecheck-target --big-endian --adapter)
  pipecheck_add_certification(NAME Certification.ReferenceHost SIDE host OPTIONS --strict
                              COMMAND pipecheck-host)
  pipecheck_add_certification(NAME Certification.ReferenceHostWithAdapter SIDE host
                              OPTIONS --strict --adapter --require *
                              COMMAND pipecheck-host --adapter)
endif()
