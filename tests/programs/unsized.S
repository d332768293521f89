// A library for x86-64 whose exported functions are each followed by a local one.
        .text
        .globl sized, unsized, undescribed
        .type sized, @function
        .type unsized, @function
        .type undescribed, @function
sized:
        .cfi_startproc
        nop
a_label:
        nop
        ret
        .cfi_endproc
        .size sized, . - sized

        .type after_sized, @function
after_sized:
        .cfi_startproc
        nop
        ret
        .cfi_endproc
        .size after_sized, . - after_sized

unsized:
        .cfi_startproc
        nop
        ret
        .cfi_endproc

after_unsized:
        .cfi_startproc
        nop
        ret
        .cfi_endproc

undescribed:
        nop
        ret

after_undescribed:
        nop
        ret
        .section .note.GNU-stack, "", @progbits
