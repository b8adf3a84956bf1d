pipecheck_library(trace_dump PUBLIC pipecheck::trace tsl::robin_map PRIVATE fmt::fmt-header-only)
