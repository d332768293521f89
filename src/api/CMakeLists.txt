unspool_layer(api USES capture code import push trace)

# libunspool.a is one object, holding the layers and the libraries that they use. Only our own
# symbols stay global, so a program may have its own libbpf or Abseil of any version.
add_executable(prelinked $<TARGET_OBJECTS:unspool_api>)
set_target_properties(prelinked PROPERTIES LINKER_LANGUAGE CXX SUFFIX .o)
target_link_libraries(prelinked PRIVATE unspool_capture unspool_code unspool_import unspool_push
                                        unspool_trace)
target_link_options(prelinked PRIVATE -r -fno-sanitize=all
                    LINKER:--no-gc-sections,--force-group-allocation,--strip-debug)

set(library "${PROJECT_BINARY_DIR}/libunspool.a")
add_custom_command(
  OUTPUT "${library}"
  COMMAND "${CMAKE_OBJCOPY}" --wildcard "--keep-global-symbol=*7unspool*" $<TARGET_FILE:prelinked>
          unspool.o
  COMMAND "${CMAKE_AR}" rcs "${library}" unspool.o
  DEPENDS prelinked
  VERBATIM)
add_custom_target(library ALL DEPENDS "${library}")
