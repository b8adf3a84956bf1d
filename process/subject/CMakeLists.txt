pipecheck_library(subject PUBLIC pipecheck::transport)
