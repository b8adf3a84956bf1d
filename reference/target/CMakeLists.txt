pipecheck_library(target PUBLIC pipecheck::transport PRIVATE Threads::Threads)
pipecheck_tests(target pipecheck::target pipecheck::mocks rapidcheck)
