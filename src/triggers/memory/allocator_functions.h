#pragma once

#include <cstdint>
#include <string_view>

// Recognises the functions of glibc, musl, jemalloc, mimalloc and tcmalloc by their symbols.
namespace unspool::triggers {

// Returns the cookie (bpf/memory_abi.h) for a probe on the function's entry, which says what the
// function does with its arguments. Returns zero if the function is not part of an allocator.
uint32_t allocator_cookie_for(std::string_view symbol);

// Does the same for the C library's mmap, munmap and mremap.
uint32_t mapping_cookie_for(std::string_view symbol);

// Whether `symbol` is malloc, with or without an allocator's prefix. An object that defines such a
// function holds an allocator.
bool is_malloc(std::string_view symbol);

}  // namespace unspool::triggers
