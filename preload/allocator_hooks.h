#pragma once

namespace unspool::preload {

// jemalloc, tcmalloc and mimalloc have functions of their own that never call malloc, operator new
// among them. We can't export those names, since programs look for them to learn which allocator
// they have. So if such an allocator is in use, this redirects the calls that are bound to it, and
// its own symbols for those that are bound later. With the C library's allocator it does nothing.
void hook_allocators_own_functions();

}  // namespace unspool::preload
