pipecheck_library(compare PUBLIC pipecheck::summary PRIVATE pipecheck::reports fmt::fmt-header-only)
pipecheck_tests(compare pipecheck::compare)
