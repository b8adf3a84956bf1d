add_subdirectory(export)
add_subdirectory(record)
add_subdirectory(preload)
