pipecheck_library(walk PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only)
pipecheck_tests(walk pipecheck::walk)
