// Functions in the shapes that decide whether a probe may move to a cheaper instruction.
// stand_ins.c declares them. Each returns its argument plus one.
#define FUNCTION(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

  .text
// The probe may move past the first instruction.
FUNCTION(marked)
  endbr64
  push %rbx
  lea 1(%rdi), %rax
  pop %rbx
  ret
END(marked)

// It may not, because the second is also the top of a loop.
FUNCTION(looping)
  test %rdi, %rdi
1:
  jz 2f
  inc %rax
  xor %ecx, %ecx
  jmp 1b
2:
  lea 1(%rdi), %rax
  ret
END(looping)

  .section .note.GNU-stack, "", @progbits
