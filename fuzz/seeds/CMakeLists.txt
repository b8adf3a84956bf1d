add_executable(record-cases EXCLUDE_FROM_ALL record_cases.cc)
target_compile_options(record-cases PRIVATE -O0)
target_include_directories(record-cases PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(record-cases PRIVATE pipecheck::cases pipecheck::runner)
