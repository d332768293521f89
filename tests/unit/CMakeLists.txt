find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

# Each folder tests the layer of its name and becomes the program tests/unit/LAYER_test.
add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(layer IN LISTS folders)
  if(NOT TARGET unspool_${layer})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_executable(${layer}_test EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${layer}_test PRIVATE .)
  # Test bodies are large and run once: optimising them costs more than it saves.
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE unspool_${layer} GTest::gmock GTest::gtest_main
                                              ${RAPIDCHECK})
  include(${layer}/extra.cmake OPTIONAL)
  add_dependencies(unit_tests ${layer}_test)
endforeach()
