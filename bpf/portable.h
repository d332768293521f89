// Lets one source run both in the kernel and in user space. Code between BEGIN_SHARED and
// END_SHARED compiles as BPF C, and as C++ in the namespace unspool::abi.
#pragma once

#include "abi.h"

#ifdef __cplusplus
#define BEGIN_SHARED namespace unspool::abi {
#define END_SHARED }
// These are explained in types.h. Without a verifier to satisfy, they have nothing special to do.
#define INLINE inline
#define VERIFIED_ONCE inline
#define OPAQUE(value) static_cast<void>(value)
#define NOT_UNROLLED
#else
#define BEGIN_SHARED
#define END_SHARED
#endif
