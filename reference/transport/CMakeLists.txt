pipecheck_library(transport GUEST PUBLIC pipecheck::wire Threads::Threads)
pipecheck_tests(transport pipecheck::transport)
