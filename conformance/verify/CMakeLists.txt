pipecheck_library(verify PUBLIC pipecheck::reports
                  PRIVATE pipecheck::decoder pipecheck::runner fmt::fmt-header-only)
