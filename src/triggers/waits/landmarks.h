#pragma once

#include "bpf/wait_abi.h"
#include "symbols/kernel_symbols.h"

namespace unspool::triggers {

// Finds the kernel functions by which bpf/interrupts.h tells an interrupt's stack from a thread's.
abi::landmarks find_landmarks(const symbols::KernelSymbols& symbols);

// Does that for the running kernel. Throws if it hides its addresses.
abi::landmarks read_landmarks();

}  // namespace unspool::triggers
