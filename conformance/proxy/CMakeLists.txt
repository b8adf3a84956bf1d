pipecheck_library(proxy PUBLIC pipecheck::recording pipecheck::replay
                  PRIVATE fmt::fmt-header-only)
