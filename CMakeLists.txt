cmake_minimum_required(VERSION 3.25)
project(unspool VERSION 0.1.0 LANGUAGES C CXX)

option(UNSPOOL_TESTS "Build the unit tests (target unit_tests)" OFF)
option(UNSPOOL_FUZZ "Build the libFuzzer targets (target fuzzers)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections)
# libstdc++ 12's stable sort calls a function that it has itself deprecated, and Clang 19 objects.
add_compile_options(-Wno-deprecated-declarations)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(cmake/compiler_cache.cmake)
include(cmake/layers.cmake)
include(cmake/static_libraries.cmake)
include(cmake/capstone.cmake)

# In dependency order: a layer may include only the layers that it names, all of them before it.
add_subdirectory(bpf)
add_subdirectory(preload)
foreach(layer compat base elf unwind machine symbols process profile runtimes probes formats stacks
              naming import code target perf kernel triggers capture trace net store push ui api
              agent cli)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(bench)
add_subdirectory(tests/captures)
include(cmake/install.cmake)

if(UNSPOOL_TESTS)
  add_subdirectory(tests/unit)
  add_subdirectory(tests/referee)
endif()
if(UNSPOOL_TESTS OR UNSPOOL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
