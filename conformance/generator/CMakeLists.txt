pipecheck_library(generator PUBLIC pipecheck::walk PRIVATE fmt::fmt-header-only)
pipecheck_tests(generator pipecheck::generator)
