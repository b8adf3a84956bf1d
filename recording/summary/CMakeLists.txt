pipecheck_library(summary PUBLIC pipecheck::profile PRIVATE pipecheck::reports ${PIPECHECK_FMT})
add_subdirectory(formats)
