#pragma once

#include <optional>

#include "base/byte_reader.h"

namespace unspool::kernel {

// Cuts the kernel's raw BTF down to the structs, unions, enums, members and enumerators whose names
// occur in `program`, which is raw BTF too. Relocating against the excerpt gives the same results,
// and takes libbpf a millisecond instead of forty. Returns nothing if either input has a kind of
// type that we don't know.
std::optional<Bytes> btf_excerpt(ByteSpan kernel, ByteSpan program);

}  // namespace unspool::kernel
