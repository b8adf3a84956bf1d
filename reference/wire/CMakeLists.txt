pipecheck_library(wire GUEST)
pipecheck_tests(wire pipecheck::wire rapidcheck)
