pipecheck_library(model PUBLIC pipecheck::walk pipecheck::subject PRIVATE fmt::fmt-header-only)
pipecheck_tests(model pipecheck::model)
