# The sampler is loaded into other programs, with any C library. So it is built by a command of its
# own, which no preset's sanitizers reach, and is linked to nothing that has symbol versions.
# libdl holds dlsym before glibc 2.34, and musl takes that name for itself.
find_path(SDT_HEADERS sys/sdt.h NO_CMAKE_FIND_ROOT_PATH REQUIRED
          PATHS /usr/include/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu /usr/include)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(APPEND sources "${PROJECT_SOURCE_DIR}/src/triggers/memory/allocator_functions.cc")
if(CMAKE_CROSSCOMPILING)
  set(machine --target=${CMAKE_CXX_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT} -mno-outline-atomics)
endif()

set(library "${CMAKE_CURRENT_BINARY_DIR}/libunspool_sampler.so")
add_custom_command(
  OUTPUT "${library}"
  COMMAND "${BPF_CLANG}" ${machine} -std=c++20 -O2 -Wall -Wextra -Werror -Wno-missing-field-initializers
          -fPIC -fno-plt
          -fvisibility=hidden -fno-exceptions -fasynchronous-unwind-tables -fno-stack-protector
          -ftls-model=initial-exec -fno-builtin "-I${PROJECT_SOURCE_DIR}" "-I${PROJECT_SOURCE_DIR}/src"
          -idirafter "${SDT_HEADERS}" ${sources} -o "${library}" -shared -nostdlib -fuse-ld=lld
          -l:libdl.so.2 -Wl,--build-id=sha1,-z,now,-Bsymbolic
  DEPENDS ${sources} ${headers} "${PROJECT_SOURCE_DIR}/bpf/memory_abi.h"
  COMMENT "Building the sampler libunspool_sampler.so")

enable_language(ASM)
add_library(unspool_preload STATIC embed.S)
set_source_files_properties(embed.S PROPERTIES OBJECT_DEPENDS "${library}"
                                               COMPILE_DEFINITIONS "LIBRARY_PATH=\"${library}\"")
