#pragma once

#include "runtimes/role_map.h"

namespace unspool::runtimes::cpython {

// Finds the interpreter's loop, and the functions that only pass calls to it and from it.
RoleMap find_roles(const elf::File& file, const unwind::CallFrameInfo& frame_info);

}  // namespace unspool::runtimes::cpython
