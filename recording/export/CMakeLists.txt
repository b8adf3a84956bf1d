pipecheck_library(export PUBLIC pipecheck::trace PRIVATE ${PIPECHECK_FMT})
