pipecheck_library(blackbox UNOPTIMISED
                  PUBLIC pipecheck::replay pipecheck::runner PRIVATE ${PIPECHECK_FMT})
pipecheck_tests(blackbox pipecheck::blackbox pipecheck::mocks)
