add_executable(pipecheck-mutant main.cc)
target_compile_options(pipecheck-mutant PRIVATE -O0)
target_include_directories(pipecheck-mutant PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck-mutant PRIVATE pipecheck::mutants pipecheck::runner)
