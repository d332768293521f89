target_link_libraries(naming_test PRIVATE unspool_formats)
target_compile_definitions(naming_test PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
