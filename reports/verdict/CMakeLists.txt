pipecheck_library(verdict PUBLIC pipecheck::wire PRIVATE fmt::fmt-header-only)
pipecheck_tests(verdict pipecheck::verdict)
