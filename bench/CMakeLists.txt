add_executable(replay EXCLUDE_FROM_ALL replay.cc)
target_link_libraries(replay PRIVATE unspool_capture)
