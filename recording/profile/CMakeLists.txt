pipecheck_library(profile PUBLIC pipecheck::timeline pipecheck::trace PRIVATE ${PIPECHECK_FMT})
pipecheck_tests(profile pipecheck::profile)
