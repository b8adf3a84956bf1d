pipecheck_library(fuzz_targets PUBLIC pipecheck::wire
                  PRIVATE pipecheck::host pipecheck::target pipecheck::monitor pipecheck::reports
                          pipecheck::export pipecheck::compare pipecheck::html pipecheck::scenario
                          pipecheck::trace_dump pipecheck::trace_reader
                          nlohmann_json::nlohmann_json ${PIPECHECK_PUGIXML})
# FakeClock is all in its header.
target_include_directories(pipecheck_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/mocks/include)
if(PIPECHECK_BUILD_FUZZERS)
  # libFuzzer scans the counters of all linked code after each input, so each links only its own.
  set_target_properties(pipecheck_fuzz_targets PROPERTIES UNITY_BUILD OFF)
  # Its JSON parser only checks the output. New paths through it are no reason to keep an input.
  set_source_files_properties(export.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()

# fuzz_target(NAME packets|text|either GLOB...)
# Gathers NAME's seeds: the golden files and recorded cases that match, and fuzz/inputs/NAME.
set(out ${PROJECT_BINARY_DIR}/fuzzers)
function(fuzz_target name format)
  pipecheck_seed_patterns(patterns ${ARGN})
  file(GLOB seeds CONFIGURE_DEPENDS ${patterns} ${PROJECT_SOURCE_DIR}/fuzz/inputs/${name}/*)
  file(REMOVE_RECURSE ${out}/${name}_seeds)
  file(COPY ${seeds} DESTINATION ${out}/${name}_seeds)
  if(NOT PIPECHECK_BUILD_FUZZERS)
    return()
  endif()

  add_executable(fuzz_${name} libfuzzer/entry.cc)
  add_dependencies(fuzzers fuzz_${name})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${out} OUTPUT_NAME ${name})
  target_compile_definitions(fuzz_${name} PRIVATE PIPECHECK_FUZZ_TARGET="${name}")
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${name} PRIVATE pipecheck::fuzz_targets)
  if(format STREQUAL packets)
    pipecheck_link_fuzzing_engine(fuzz_${name} WITH_MUTATOR)
    configure_file(../kit/packets.dict ${out}/${name}.dict COPYONLY)
  else()
    pipecheck_link_fuzzing_engine(fuzz_${name})
    if(format STREQUAL either)
      target_sources(fuzz_${name} PRIVATE libfuzzer/trace_mutator.cc)
      target_link_libraries(fuzz_${name} PRIVATE pipecheck::mutator)
    endif()
    configure_file(text.dict ${out}/${name}.dict COPYONLY)
  endif()
endfunction()

add_custom_target(fuzzers)
fuzz_target(framing packets *.bin)
fuzz_target(packets packets *.bin)
fuzz_target(timeline packets *.target.bin)
fuzz_target(monitor packets *.bin)
fuzz_target(target_session packets *.host.bin)
fuzz_target(host_session packets *.target.bin)
fuzz_target(trace either *.jsonl *.bin)
fuzz_target(export packets *.target.bin)
fuzz_target(reports text)
fuzz_target(scenario text)

pipecheck_tests(fuzz pipecheck::fuzz_targets pipecheck::mutator)
if(PIPECHECK_BUILD_TESTS)
  target_compile_definitions(fuzz_test PRIVATE PIPECHECK_FUZZERS_DIR="${out}")
endif()
