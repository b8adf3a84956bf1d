pipecheck_library(model UNOPTIMISED PUBLIC pipecheck::monitor pipecheck::transport
                  PRIVATE fmt::fmt-header-only)
pipecheck_tests(model pipecheck::model)
