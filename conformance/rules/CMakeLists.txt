pipecheck_library(rules PUBLIC pipecheck::verdict)
