add_executable(pipecheck-mutant main.cc)
pipecheck_use_precompiled_header(pipecheck-mutant product)
target_include_directories(pipecheck-mutant PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck-mutant PRIVATE pipecheck::mutants pipecheck::runner)
