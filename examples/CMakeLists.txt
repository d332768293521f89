# A project of its own, built against an installed Unspool:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.20)
project(unspool_examples LANGUAGES CXX)

find_package(unspool 0.1 REQUIRED)

foreach(name profile_self custom_agent name_address trace_calls push_profiles)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} PRIVATE unspool::unspool)
endforeach()
