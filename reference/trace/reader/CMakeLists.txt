pipecheck_library(trace_reader PUBLIC pipecheck::trace
                  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json simdjson::simdjson)
pipecheck_tests(trace_reader pipecheck::trace_reader pipecheck::trace_dump
                nlohmann_json::nlohmann_json)
