pipecheck_library(timeline PUBLIC pipecheck::wire)
pipecheck_tests(timeline pipecheck::timeline)
