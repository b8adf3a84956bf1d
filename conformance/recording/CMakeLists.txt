pipecheck_library(recording PUBLIC pipecheck::host pipecheck::replay pipecheck::runner
                  PRIVATE fmt::fmt-header-only)
target_compile_options(pipecheck_recording PRIVATE -O1) # The work is done in host and monitor.
