pipecheck_library(export PUBLIC pipecheck::profile PRIVATE fmt::fmt-header-only)
