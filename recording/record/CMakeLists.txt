pipecheck_library(recording UNOPTIMISED
                  PUBLIC pipecheck::host pipecheck::replay pipecheck::runner
                  PRIVATE ${PIPECHECK_FMT})
