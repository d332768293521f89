#pragma once

namespace unspool::preload {

// CPython serves objects of up to 512 bytes from arenas of its own, which malloc never sees. This
// wraps that allocator, by the interface that tracemalloc uses. It does nothing in other programs.
void hook_python();

}  // namespace unspool::preload
