pipecheck_library(transport PUBLIC pipecheck::wire Threads::Threads)
pipecheck_tests(transport pipecheck::transport)
