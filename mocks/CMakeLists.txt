pipecheck_library(mocks PUBLIC pipecheck::wire)
target_include_directories(pipecheck_mocks PUBLIC
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/reference/transport/include>)

# Only mock_connection.h and matchers.h need GoogleMock.
find_package(GTest QUIET)
if(TARGET GTest::gmock)
  target_link_libraries(pipecheck_mocks INTERFACE GTest::gmock)
endif()

pipecheck_tests(mocks pipecheck::mocks)
