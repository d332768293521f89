// Frames as x86-64 cryptographic code writes them. Each function calls the one in %rdi.
#define BEGIN(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

        .text

// The frame address is in a callee-saved register, and the stack is realigned.
#define BASED_ON(name, reg)                    \
BEGIN(name)                                    \
        .cfi_startproc;                        \
        push %reg;                             \
        .cfi_adjust_cfa_offset 8;              \
        .cfi_offset %reg, -16;                 \
        mov %rsp, %reg;                        \
        .cfi_def_cfa_register %reg;            \
        sub $200, %rsp;                        \
        and $-64, %rsp;                        \
        call *%rdi;                            \
        mov %reg, %rsp;                        \
        .cfi_def_cfa_register %rsp;            \
        pop %reg;                              \
        .cfi_adjust_cfa_offset -8;             \
        .cfi_restore %reg;                     \
        ret;                                   \
        .cfi_endproc;                          \
END(name)

BASED_ON(based_on_rbx, rbx)
BASED_ON(based_on_r14, r14)

// The old stack pointer is stored in the frame.
BEGIN(based_on_memory)
        .cfi_startproc
        mov %rsp, %rax
        .cfi_def_cfa_register %rax
        sub $200, %rsp
        and $-64, %rsp
        mov %rax, 24(%rsp)
        .cfi_escape 0x0f, 5, 0x77, 24, 0x06, 0x23, 8  // CFA = *(rsp + 24) + 8
        call *%rdi
        mov 24(%rsp), %rsp
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
END(based_on_memory)

// The frame's size is in a register, as in OpenSSL's Montgomery multiplication.
BEGIN(based_on_arithmetic)
        .cfi_startproc
        push %r12
        .cfi_adjust_cfa_offset 8
        .cfi_offset %r12, -16
        mov $10, %r12d
        sub $80, %rsp
        .cfi_escape 0x0f, 7, 0x77, 16, 0x7c, 0, 0x38, 0x1e, 0x22  // CFA = rsp + 16 + r12 * 8
        call *%rdi
        add $80, %rsp
        .cfi_def_cfa %rsp, 16
        pop %r12
        .cfi_adjust_cfa_offset -8
        .cfi_restore %r12
        ret
        .cfi_endproc
END(based_on_arithmetic)

BEGIN(returns_through_r13)
        .cfi_startproc
        xchg %r13, (%rsp)
        .cfi_register %rip, %r13
        .cfi_offset %r13, -8
        sub $8, %rsp
        .cfi_adjust_cfa_offset 8
        call *%rdi
        add $8, %rsp
        .cfi_adjust_cfa_offset -8
        xchg %r13, (%rsp)
        .cfi_offset %rip, -8
        .cfi_restore %r13
        ret
        .cfi_endproc
END(returns_through_r13)

// A leaf: the frame address is in a scratch register. It calls nothing.
BEGIN(spins_on_r11)
        .cfi_startproc
        mov %rsp, %r11
        .cfi_def_cfa_register %r11
        sub $200, %rsp
        and $-64, %rsp
        mov $200000, %ecx
1:      dec %ecx
        jnz 1b
        mov %r11, %rsp
        .cfi_def_cfa_register %rsp
        ret
        .cfi_endproc
END(spins_on_r11)

// Leaves a return address where a smaller frame would have its own, as an earlier call may.
#define LITTER(frame_size) mov frame_size(%rsp), %rax; mov %rax, 8(%rsp)

BEGIN(calls_undescribed)
        .cfi_startproc
        push %rax
        .cfi_adjust_cfa_offset 8
        call .Lundescribed_with_frame_pointer
        pop %rax
        .cfi_adjust_cfa_offset -8
        ret
        .cfi_endproc
END(calls_undescribed)

BEGIN(undescribed_with_frame_pointer)
.Lundescribed_with_frame_pointer:
        push %rbp
        mov %rsp, %rbp
        sub $96, %rsp
        LITTER(104)
        call *%rdi
        leave
        ret
END(undescribed_with_frame_pointer)

// Nothing leads to its caller, and %rbp still points at an older frame.
BEGIN(undescribed)
        sub $104, %rsp
        LITTER(104)
        call *%rdi
        add $104, %rsp
        ret
END(undescribed)

// Two million rows, with -DMANY_ROWS.
#ifdef MANY_ROWS
        .rept 10000
        .cfi_startproc
        .rept 100
        push %rax
        .cfi_adjust_cfa_offset 8
        pop %rax
        .cfi_adjust_cfa_offset -8
        .endr
        ret
        .cfi_endproc
        .endr
BASED_ON(after_many_rows, rbx)
#endif

        .section .note.GNU-stack, "", @progbits
