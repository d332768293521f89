#pragma once

#include <linux/bpf.h>

#include <cstdint>

#include "base/unique_fd.h"

// Programs of a few instructions, which are put together here rather than compiled. Each is empty
// if the kernel refuses it.
namespace unspool::triggers {

// For finding out whether an attachment can be made. `function` is a BTF id.
UniqueFd load_idle_program(bpf_prog_type type, uint32_t attach_type, uint32_t function = 0);

// Loads only where programs of this type can read their attachment's cookie.
UniqueFd load_cookie_reader(bpf_prog_type type);

// When run, asks for the CPU's latest branch, and returns the bytes that it got or an error.
UniqueFd load_branch_reader();

// Shifts `cookie` into the map passed_cookies of bpf/cookies.h, and jumps to the first program in
// the array `programs`.
UniqueFd load_cookie_stub(bpf_prog_type type, uint32_t cookie, int passed_cookies, int programs);

}  // namespace unspool::triggers
