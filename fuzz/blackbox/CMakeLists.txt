pipecheck_library(blackbox PUBLIC pipecheck::replay pipecheck::runner PRIVATE fmt::fmt-header-only)
pipecheck_tests(blackbox pipecheck::blackbox pipecheck::mocks pipecheck::trace_reader)
