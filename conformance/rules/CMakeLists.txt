pipecheck_library(rules PUBLIC pipecheck::wire)
