pipecheck_library(host PUBLIC pipecheck::transport PRIVATE pipecheck::timeline)
pipecheck_tests(host pipecheck::host pipecheck::mocks pipecheck::target)
