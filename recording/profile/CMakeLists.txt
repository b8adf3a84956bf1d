pipecheck_library(profile PUBLIC pipecheck::timeline pipecheck::trace PRIVATE ${PIPECHECK_FMT})
