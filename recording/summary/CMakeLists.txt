pipecheck_library(summary PUBLIC pipecheck::profile PRIVATE pipecheck::reports fmt::fmt-header-only)
add_subdirectory(formats)
