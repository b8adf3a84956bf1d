pipecheck_library(export PUBLIC pipecheck::profile PRIVATE ${PIPECHECK_FMT})
