#pragma once

#include <optional>

#include "bpf/runtimes/abi.h"
#include "elf/file.h"

namespace unspool::runtimes::cpython {

struct Build {
  int minor = 0;               // Of Python 3.MINOR.
  abi::cpython_layout layout;  // With the file's own addresses.
};

// None if the file is not CPython. Throws if its layout is unknown.
std::optional<Build> identify(const elf::File& file);

}  // namespace unspool::runtimes::cpython
