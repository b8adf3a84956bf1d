pipecheck_library(monitor PUBLIC pipecheck::rules PRIVATE fmt::fmt-header-only)
pipecheck_tests(monitor pipecheck::monitor)
