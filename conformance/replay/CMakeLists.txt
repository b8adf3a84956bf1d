pipecheck_library(replay PUBLIC pipecheck::cases pipecheck::monitor pipecheck::reports pipecheck::transport
                  PRIVATE fmt::fmt-header-only)
target_compile_options(pipecheck_replay PRIVATE -O1) # It mostly waits, and this compiles faster.
