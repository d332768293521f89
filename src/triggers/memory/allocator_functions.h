#pragma once

#include <cstdint>
#include <string_view>

// What the functions of glibc, musl, jemalloc, mimalloc and tcmalloc do, by their symbols.
namespace unspool::triggers {

// The cookie of bpf/memory_abi.h for the function's entry; zero if it is not an allocator's.
uint32_t allocator_cookie_for(std::string_view symbol);

// An object with such a function holds an allocator.
bool is_malloc(std::string_view symbol);

}  // namespace unspool::triggers
