pipecheck_library(wire)
pipecheck_tests(wire pipecheck::wire rapidcheck)
