// What a runtime's layout.c.in is written with. That file defines row(), which describes one
// version of the runtime as C++ text. The text goes into the compiler's assembly output, where
// scripts/layouts finds it.
#pragma once

// Declares a function that row() calls. It is inlined, so that its lines keep their order.
#define PART static inline __attribute__((always_inline)) void

// Each of these writes one line.
#define LINE(text) __asm__ volatile(".ascii \"ROW:" text "\"")
#define NUMBER(value) __asm__ volatile(".ascii \"ROW: %c0,\"" : : "i"((long)(value)))
#define VALUE(name, value) \
  __asm__ volatile(".ascii \"ROW:     ." #name " = %c0,\"" : : "i"((long)(value)))
#define OFFSET(name, type, member) VALUE(name, __builtin_offsetof(type, member))

// The offset of the first byte after a member.
#define END(type, member) (__builtin_offsetof(type, member) + sizeof((type*)0)->member)
