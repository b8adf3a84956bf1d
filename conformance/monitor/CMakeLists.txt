pipecheck_library(monitor PUBLIC pipecheck::rules pipecheck::timeline PRIVATE fmt::fmt-header-only)
pipecheck_tests(monitor pipecheck::monitor)
