# Each NAME_fuzzer.cc becomes the libFuzzer program tests/fuzz/NAME_fuzzer. scripts/fuzz runs them.
add_custom_target(fuzzers)

# A fuzzer links the layers whose headers it includes, so that it builds no more than it needs.
function(link_included_layers target source)
  file(STRINGS "${source}" includes REGEX "^#include \"[a-z]+/")
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "^#include \"([a-z]+)/.*" "unspool_\\1" layer "${line}")
    if(TARGET ${layer})
      target_link_libraries(${target} PRIVATE ${layer})
    endif()
  endforeach()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(UNSPOOL_FUZZ)
    add_executable(${name} EXCLUDE_FROM_ALL "${source}")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
  else()
    # Never built, but this gives editors and clang-tidy its compile command.
    add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
  endif()
  link_included_layers(${name} "${source}")
endforeach()
