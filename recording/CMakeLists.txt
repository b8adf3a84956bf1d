add_subdirectory(profile)
add_subdirectory(export)
add_subdirectory(summary)
add_subdirectory(record)
