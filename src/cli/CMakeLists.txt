find_package(CLI11 REQUIRED)
# Commands profile, trace and push through include/unspool, as any other program would.
unspool_layer(cli USES agent api ui AVOIDS api capture kernel push stacks trace triggers
                  LINKS CLI11::CLI11 EXCLUDE main.cc)

add_executable(unspool main.cc)
target_link_libraries(unspool PRIVATE unspool_cli)
target_link_options(unspool PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(unspool PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
