// A Go function table in miniature, in the layout that MAGIC stands for: main.outer, at a.go:10,
// with main.inner, at a.go:20, inlined in its second half.
#define GO_1_16 (MAGIC == 0xfffffffa)
#define GO_1_20 (MAGIC == 0xfffffff1)
#define SLICE(start, size) .quad start, size, size

        .text
code:   .fill 16, 1, 0x90

        .data
        .balign 8
header: .long MAGIC
        .byte 0, 0, 1, 8
        .quad 1
names:  .asciz "main.outer"
inner:  .asciz "main.inner"
units:  .long 0
files:  .asciz "a.go"
values: .byte 0
stack:  .byte 2, 4, 16, 12, 0
file:   .byte 2, 16, 0
line:   .byte 22, 8, 20, 8, 0
inline: .byte 0, 8, 2, 8, 0
        .balign 8
functions:
#if GO_1_16
        .quad code, record - functions, code + 16, 0
record: .quad code
#else
        .long 0, record - functions, 16, 0
record: .long 0
#endif
        .long 0, 0, 0, stack - values, file - values, line - values, 3, 0
#if GO_1_20
        .long 9
#endif
        .byte 0, 0, 0, 4
        .long 0, 0, inline - values
#if GO_1_16
        .balign 8
        .quad 0, 0, 0, tree
#else
        .long -1, -1, -1, 0
#endif
tree:
#if GO_1_20
        .long 0, inner - names, 2, 19
#else
        .long -1, 0, 10, inner - names, 2
#endif

        .section .noptrdata, "aw"
        .balign 8
        .quad header
        SLICE(names, units - names)
        SLICE(units, 1)
        SLICE(files, values - files)
        SLICE(values, functions - values)
        SLICE(functions, tree - functions)
        SLICE(functions, 2)
        .quad 0, code, code + 16, code
        .fill 15, 8, 0
        // Go 1.18 has `gofunc` first among these, 1.20 third and 1.27 sixth.
        .rept FIELDS_BEFORE
        .quad code
        .endr
        .quad tree
        .fill 16, 8, 0
        .section .note.GNU-stack, "", @progbits
