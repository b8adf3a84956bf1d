pipecheck_library(verify UNOPTIMISED PUBLIC pipecheck::reports
                  PRIVATE pipecheck::decoder pipecheck::runner ${PIPECHECK_FMT})
