pipecheck_library(host PUBLIC pipecheck::transport)
pipecheck_tests(host pipecheck::host pipecheck::mocks pipecheck::target)
