pipecheck_library(mutator PUBLIC pipecheck::wire)
# It is never the code under test, so it needs none of the fuzzer's feedback.
target_compile_options(pipecheck_mutator PRIVATE
                       $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=fuzzer-no-link -Qunused-arguments>)
set_property(GLOBAL PROPERTY PIPECHECK_FUZZ_SEEDS
             ${PROJECT_SOURCE_DIR}/conformance/golden ${PROJECT_SOURCE_DIR}/fuzz/seeds)
include(add_fuzzer.cmake)
