find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
add_executable(pipecheck ${sources})
# The work is done in the libraries, and CLI11 is slow to optimise.
target_compile_options(pipecheck PRIVATE -O0)
set_target_properties(pipecheck PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(pipecheck PRIVATE PIPECHECK_VERSION="${PROJECT_VERSION}")
target_include_directories(pipecheck PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pipecheck PRIVATE CLI11::CLI11 fmt::fmt-header-only
  pipecheck::reports
  pipecheck::rules
)
install(TARGETS pipecheck)

add_test(NAME Specification.RuleTablesAreUpToDate
         COMMAND ${PROJECT_SOURCE_DIR}/ci/update-specification --check $<TARGET_FILE:pipecheck>)
