#pragma once

#include <optional>

#include "bpf/runtimes/cpython.h"
#include "elf/file.h"

namespace unspool::runtimes::cpython {

struct Version {
  int minor = 0;               // The MINOR of Python 3.MINOR.
  abi::cpython_layout layout;  // Its addresses are as the file has them.
};

// Returns nothing if the file is not CPython. Throws if its layout is unknown.
std::optional<Version> identify(const elf::File& file);

}  // namespace unspool::runtimes::cpython
