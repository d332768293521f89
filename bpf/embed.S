// Carries the BPF objects inside the binary.
  .section .rodata

  .macro embed symbol, name
  .balign 8
  .globl unspool_\symbol\()_begin, unspool_\symbol\()_end
unspool_\symbol\()_begin:
  .incbin "\name\().bpf.o"
unspool_\symbol\()_end:
  .endm

  embed bpf_object, unspool
  embed starter_object, starter

  .section .note.GNU-stack, "", %progbits
