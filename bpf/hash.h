// The hash function behind every key.
#pragma once

#include "portable.h"

// NOLINTBEGIN: this is C as well, which the C++ checks do not allow for.
BEGIN_SHARED

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

INLINE u64 mix(u64 hash, u64 value) {
  hash = (hash ^ value) * GOLDEN_RATIO;
  return hash ^ hash >> 29;
}

END_SHARED
// NOLINTEND
