add_subdirectory(export)
add_subdirectory(record)
