#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "probes/types/type.h"

namespace unspool::probes {

// A number has this name if its bits under `mask` equal `value`.
struct NamedBits {
  std::string_view name;
  uint64_t value = 0;
  uint64_t mask = 0;
};

// What a value stands for, where its type does not say.
struct Meaning {
  enum class Kind : uint8_t {
    none,
    named_bits,
    permissions,
    memory_address,
    system_call,
    nanoseconds,
    descriptor,
    ip_address,
    // The value of each kind from here on is a pointer.
    socket_address,
    buffers,   // To the iovecs whose bytes a system call moves.
    message,   // The same, by way of a msghdr.
    contents,  // To a structure that is worth showing whole.
    strings,   // To an array like argv.
  };

  Kind kind = Kind::none;
  std::span<const NamedBits> names;
  const Type* contents = nullptr;

  // Whether what matters is what the value points to, and not where that lies.
  bool is_behind_pointer() const { return kind >= Kind::socket_address; }
};

}  // namespace unspool::probes
