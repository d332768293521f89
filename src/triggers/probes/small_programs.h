#pragma once

#include <linux/bpf.h>

#include <cstdint>

#include "base/unique_fd.h"

// BPF programs of a few instructions, which are assembled here rather than compiled. Each function
// returns an empty descriptor if the kernel refuses its program.
namespace unspool::triggers {

// Loads a program that does nothing, to find out whether an attachment can be made. `function` is a
// BTF id.
UniqueFd load_idle_program(bpf_prog_type type, uint32_t attach_type, uint32_t function = 0);

// Loads a program that the kernel accepts only if programs of this type can read their attachment's
// cookie.
UniqueFd load_cookie_reader(bpf_prog_type type);

// Loads a program that asks for the CPU's latest branch, and returns the number of bytes that it
// got or an error.
UniqueFd load_branch_reader();

// Loads a program that shifts `cookie` into the map passed_cookies of bpf/cookies.h, and then jumps
// to the first program in the array `programs`.
UniqueFd load_cookie_stub(bpf_prog_type type, uint32_t cookie, int passed_cookies, int programs);

}  // namespace unspool::triggers
