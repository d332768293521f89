target_compile_definitions(runtimes_test PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
