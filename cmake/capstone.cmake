# The disassembler, for x86-64 and arm64 alone.
static_libraries(capstone NAMES capstone)
add_library(unspool_capstone INTERFACE)
target_link_libraries(unspool_capstone INTERFACE ${capstone})

# Capstone's tables for other processors hold 70,000 pointers, which the loader would relocate at
# every start. With their entry points defined away, the linker drops them.
foreach(processor ARM BPF EVM M680X M68K Mips MOS65XX PPC RISCV SH Sparc SystemZ TMS320C64x
                  TRICORE WASM XCore)
  target_link_options(unspool_capstone INTERFACE "LINKER:--defsym=${processor}_global_init=0"
                                                 "LINKER:--defsym=${processor}_option=0")
endforeach()
