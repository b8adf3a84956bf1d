pipecheck_library(profile PUBLIC pipecheck::timeline pipecheck::trace PRIVATE fmt::fmt-header-only)
pipecheck_tests(profile pipecheck::profile)
