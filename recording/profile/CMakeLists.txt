pipecheck_library(profile PUBLIC pipecheck::timeline pipecheck::trace tsl::robin_map
                  PRIVATE fmt::fmt-header-only)
pipecheck_tests(profile pipecheck::profile)
