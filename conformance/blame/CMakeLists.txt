pipecheck_library(blame PUBLIC pipecheck::walk PRIVATE fmt::fmt-header-only)
pipecheck_tests(blame pipecheck::blame)
