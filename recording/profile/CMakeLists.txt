pipecheck_library(profile PUBLIC pipecheck::trace PRIVATE ${PIPECHECK_FMT})
