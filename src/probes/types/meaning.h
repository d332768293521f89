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
    socket_address,  // The value points to one.
    contents,        // The value points to a structure that is worth showing whole.
    strings,         // The value points to an array like argv.
  };

  Kind kind = Kind::none;
  std::span<const NamedBits> names;
  const Type* contents = nullptr;

  // Whether what matters is what the value points to, and not where that lies.
  bool is_behind_pointer() const {
    return kind == Kind::socket_address || kind == Kind::contents || kind == Kind::strings;
  }
};

}  // namespace unspool::probes
