#pragma once

#include <optional>

#include "base/byte_reader.h"

namespace unspool::kernel {

// Cuts raw BTF down to the structs, unions, enums, members and enumerators whose names occur in
// `program`, which is raw BTF too. Relocating against that gives the same results, and takes libbpf
// a millisecond instead of forty. Gives nothing if either has a kind of type that is new to us.
std::optional<Bytes> btf_excerpt(ByteSpan kernel, ByteSpan program);

}  // namespace unspool::kernel
