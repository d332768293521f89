// Keeps the optimiser from removing calls and arguments that a test is to see.
#pragma once

// A weak function may be replaced when linking, so its callers can assume nothing of it.
#define PROBED __attribute__((noinline, weak))
#define USE(value) ({ __asm__ volatile("" ::"r"(value) : "memory"); })
