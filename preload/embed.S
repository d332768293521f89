// Carries the sampler inside the binary.
  .section .rodata
  .balign 8
  .globl unspool_sampler_begin, unspool_sampler_end
unspool_sampler_begin:
  .incbin LIBRARY_PATH
unspool_sampler_end:

  .section .note.GNU-stack, "", %progbits
