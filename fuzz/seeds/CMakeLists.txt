add_executable(record-cases EXCLUDE_FROM_ALL record_cases.cc)
pipecheck_use_precompiled_header(record-cases product)
target_include_directories(record-cases PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(record-cases PRIVATE pipecheck::cases pipecheck::runner)
