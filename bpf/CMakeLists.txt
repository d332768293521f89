find_program(BPF_CLANG NAMES clang-19 clang REQUIRED)
find_program(BPFTOOL bpftool PATHS /usr/sbin REQUIRED)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(architecture arm64)
else()
  set(architecture x86)
endif()

# The build machine's headers serve for either architecture: only libbpf's and the BPF ABI are used.
# -mcpu=v2 keeps to instructions that Linux 5.10's verifier follows well. bpftool drops the DWARF.
set(objects)
foreach(name unspool starter)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.bpf.o")
  add_custom_command(
    OUTPUT "${object}"
    COMMAND "${BPF_CLANG}" --target=bpf -mcpu=v2 -std=gnu17 -O2 -g -Wall -Werror
            -D__TARGET_ARCH_${architecture} -idirafter /usr/include/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu
            "-fdebug-prefix-map=${PROJECT_SOURCE_DIR}/=" -MD -MF "${object}.d" -MT "${object}"
            -c "${CMAKE_CURRENT_SOURCE_DIR}/${name}.bpf.c" -o "${object}.full"
    COMMAND "${BPFTOOL}" gen object "${object}" "${object}.full"
    DEPENDS ${name}.bpf.c
    DEPFILE "${object}.d"
    COMMENT "Building BPF object ${name}.bpf.o")
  list(APPEND objects "${object}")
endforeach()

enable_language(ASM)
add_library(unspool_bpf STATIC embed.S)
set_source_files_properties(embed.S PROPERTIES OBJECT_DEPENDS "${objects}"
                                               COMPILE_OPTIONS "-I${CMAKE_CURRENT_BINARY_DIR}")
