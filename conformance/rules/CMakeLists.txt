pipecheck_library(rules PUBLIC pipecheck::verdict PRIVATE fmt::fmt-header-only)
