find_package(fmt 9 REQUIRED)
# All of Abseil, for the linker to pick from: pkg-config takes minutes over its graph on Debian 13.
static_libraries(abseil NAMES absl_base)
cmake_path(GET abseil PARENT_PATH folder)
file(GLOB abseil "${folder}/libabsl_*.a")
unspool_layer(base LINKS ${abseil} Threads::Threads)
target_include_directories(unspool_base PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(unspool_base PUBLIC UNSPOOL_VERSION="${PROJECT_VERSION}")
