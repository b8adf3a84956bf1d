add_executable(pipecheck-mutant main.cc)
pipecheck_compile_as(pipecheck-mutant unoptimised)
target_include_directories(pipecheck-mutant PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck-mutant PRIVATE pipecheck::mutants pipecheck::runner)
