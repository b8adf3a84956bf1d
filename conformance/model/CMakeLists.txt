pipecheck_library(model PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only)
pipecheck_tests(model pipecheck::model)
