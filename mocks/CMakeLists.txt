pipecheck_library(mocks PUBLIC pipecheck::transport)

# Only mock_connection.h and matchers.h need GoogleMock.
if(TARGET GTest::gmock)
  target_link_libraries(pipecheck_mocks INTERFACE GTest::gmock)
endif()

pipecheck_tests(mocks pipecheck::mocks)
