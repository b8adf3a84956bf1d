# ci/checks/consumers builds consumer/ and fuzz/ as projects of their own. This shows them to ci/lint.
if(PIPECHECK_BUILD_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS consumer/*.cc fuzz/*.cc)
  add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(consumer_sources PROPERTIES UNITY_BUILD OFF)
  get_property(libraries GLOBAL PROPERTY PIPECHECK_PUBLIC_LIBRARIES)
  target_link_libraries(consumer_sources PRIVATE ${libraries})
endif()

if(PIPECHECK_BUILD_TOOLS)
  set(CMAKE_C_STANDARD 11)
  add_subdirectory(c)
  pipecheck_add_to_product(c-driver)
endif()

if(PIPECHECK_BUILD_TOOLS AND PIPECHECK_BUILD_TESTS)
  add_subdirectory(python)
  # The tutorial compiles this with cc. This shows it to ci/lint.
  enable_language(C)
  add_library(tutorial_sources OBJECT EXCLUDE_FROM_ALL tutorial/driver.c)
  set_target_properties(tutorial_sources PROPERTIES UNITY_BUILD OFF)
endif()
