// Carries the BPF object inside the binary.
  .section .rodata
  .balign 8
  .globl unspool_bpf_object_begin, unspool_bpf_object_end
unspool_bpf_object_begin:
  .incbin OBJECT_PATH
unspool_bpf_object_end:

  .section .note.GNU-stack, "", %progbits
