pipecheck_library(target GUEST PUBLIC pipecheck::transport PRIVATE Threads::Threads)
pipecheck_tests(target pipecheck::target pipecheck::mocks rapidcheck)
