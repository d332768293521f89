find_package(fmt 9 REQUIRED)
# All of Abseil, for the linker to pick from: pkg-config takes minutes over its graph on Debian 13.
static_libraries(abseil NAMES absl_base)
cmake_path(GET abseil PARENT_PATH folder)
file(GLOB abseil "${folder}/libabsl_*.a")
unspool_layer(base LINKS ${abseil} Threads::Threads)
# The second folder is for the headers in bpf/ that compile as C++ too.
target_include_directories(unspool_base PUBLIC "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}")
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
target_include_directories(unspool_base SYSTEM PUBLIC "${PROTOZERO_INCLUDE_DIR}")
target_compile_definitions(unspool_base PUBLIC UNSPOOL_VERSION="${PROJECT_VERSION}")
