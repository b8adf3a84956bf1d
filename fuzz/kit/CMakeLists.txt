pipecheck_library(mutator PUBLIC pipecheck::wire)
# In an object file of their own, the hooks are linked only into programs that ask for them.
set_source_files_properties(libfuzzer_hooks.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It is never the code under test, so it needs none of the fuzzer's feedback.
target_compile_options(pipecheck_mutator PRIVATE
                       $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link -Qunused-arguments>)
set_property(GLOBAL PROPERTY PIPECHECK_FUZZ_SEEDS
             ${PROJECT_SOURCE_DIR}/conformance/golden ${PROJECT_SOURCE_DIR}/fuzz/seeds)
include(add_fuzzer.cmake)
