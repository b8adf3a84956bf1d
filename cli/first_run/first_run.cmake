# What a first ci/certify builds: a pipecheck with only the commands `target` and `rules`. The code
# that judges is the same libraries. The code around it is compiled as one unoptimised file, so that
# the JSON, {fmt} and standard templates are compiled once and not once for each folder.
set(sources first_run/commands certify directory_options files ids judging main outputs rules running)
list(TRANSFORM sources REPLACE ".+" "cli/\\0.cc")
add_executable(pipecheck-first-run EXCLUDE_FROM_ALL ${sources} conformance/replay/walk_file.cc)
pipecheck_compile_as(pipecheck-first-run unoptimised)
foreach(name trace reports html runner directory golden)
  get_target_property(sources pipecheck_${name} SOURCES)
  target_sources(pipecheck-first-run PRIVATE ${sources})
  target_compile_definitions(pipecheck-first-run PRIVATE $<TARGET_PROPERTY:pipecheck_${name},COMPILE_DEFINITIONS>)
  target_include_directories(pipecheck-first-run SYSTEM PRIVATE $<TARGET_PROPERTY:pipecheck_${name},INCLUDE_DIRECTORIES>)
endforeach()
target_compile_definitions(pipecheck-first-run PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
# The linker keeps the first copy of each template that it meets, so optimised ones must come first.
target_link_options(pipecheck-first-run PRIVATE LINKER:--whole-archive $<TARGET_FILE:pipecheck::wire>
                    $<TARGET_FILE:pipecheck::timeline> $<TARGET_FILE:pipecheck::monitor>
                    LINKER:--no-whole-archive)
target_link_libraries(pipecheck-first-run PRIVATE pipecheck::cases CLI11::CLI11 ${PIPECHECK_FMT}
                                        ${PIPECHECK_PUGIXML} pipecheck_sha256)
