pipecheck_library(relay GUEST PUBLIC pipecheck::wire)
pipecheck_tests(relay pipecheck::relay pipecheck::profile)
