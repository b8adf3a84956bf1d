pipecheck_library(model LIGHTLY_OPTIMISED PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only)
pipecheck_tests(model pipecheck::model)
