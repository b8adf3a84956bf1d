pipecheck_library(summary PUBLIC pipecheck::profile
                  PRIVATE pipecheck::reports pipecheck::trace_reader fmt::fmt-header-only)
add_subdirectory(formats)
