#pragma once

#include "bpf/runtimes/go.h"
#include "elf/file.h"

namespace unspool::runtimes::go {

// Works out where a Go program keeps its goroutines' labels. It needs no symbols. If the release is
// not one that we know, the result's `g_labels` is zero.
abi::go_layout find_label_layout(const elf::File& file);

}  // namespace unspool::runtimes::go
