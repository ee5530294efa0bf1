find_package(GTest)
find_library(RAPIDCHECK_LIBRARY rapidcheck)
file(GLOB unit_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/*.cpp)

if(GTest_FOUND AND RAPIDCHECK_LIBRARY AND unit_sources)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
  target_link_libraries(unit_tests PRIVATE eml_cli GTest::gtest_main ${RAPIDCHECK_LIBRARY})
  target_compile_definitions(unit_tests PRIVATE EML_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The test frameworks' templates take several times longer to optimise than to run.
  target_compile_options(unit_tests PRIVATE -O0)
endif()
