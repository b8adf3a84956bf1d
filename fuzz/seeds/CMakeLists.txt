add_executable(record-cases EXCLUDE_FROM_ALL record_cases.cc)
pipecheck_compile_as(record-cases unoptimised)
target_include_directories(record-cases PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(record-cases PRIVATE pipecheck::cases pipecheck::runner)
