#pragma once

#include "bpf/wait_abi.h"

namespace unspool::triggers {

// Finds the kernel functions by which bpf/interrupts.h tells an interrupt's stack from a thread's.
// Throws if the kernel hides its addresses.
abi::landmarks read_landmarks();

}  // namespace unspool::triggers
