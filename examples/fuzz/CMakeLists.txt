# Puts a driver's own command parser under libFuzzer. It needs Clang and an installed pipecheck.
cmake_minimum_required(VERSION 3.25)
project(fuzz_example LANGUAGES CXX)

find_package(pipecheck 0.1 REQUIRED)
pipecheck_add_fuzzer(parser_fuzzer SENDER host SOURCES parser_fuzzer.cc command_parser.cc)

# The same parser without one of its checks, to show what a finding looks like.
pipecheck_add_fuzzer(careless_fuzzer SENDER host SOURCES parser_fuzzer.cc command_parser.cc)
target_compile_definitions(careless_fuzzer PRIVATE CARELESS)

enable_testing()
foreach(name parser_fuzzer careless_fuzzer)
  add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=20000 -dict=${name}.dict ${name}_seeds)
endforeach()
set_tests_properties(careless_fuzzer PROPERTIES
                     PASS_REGULAR_EXPRESSION "heap-buffer-overflow.*in CommandParser::Select")
