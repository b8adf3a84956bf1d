find_package(fmt REQUIRED)

pipecheck_library(blackbox PUBLIC pipecheck::replay pipecheck::runner PRIVATE fmt::fmt-header-only)
target_compile_options(pipecheck_blackbox PRIVATE -O1) # It only waits, and this compiles faster.
pipecheck_tests(blackbox pipecheck::blackbox pipecheck::mocks)
