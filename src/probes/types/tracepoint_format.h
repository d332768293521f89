#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probes/types/kernel_types.h"
#include "probes/types/registers.h"

namespace unspool::probes {

// What tracefs says of a tracepoint's record.
struct TracepointFormat {
  struct Field {
    std::string type;  // Of an array, its elements'.
    std::string name;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool is_signed = false;
    bool is_array = false;
    // The record holds only where the bytes are: from its own start, or from this field's end.
    enum class Storage : uint8_t { in_place, from_record, from_field } storage = Storage::in_place;
  };

  // The fields that every record begins with are left out: BPF programs don't get them.
  static TracepointFormat parse(std::string_view text);

  // As the tracepoint's own record gives them.
  Signature signature(KernelTypes& types) const;
  // For sys_enter_NAME: the system call's parameters, in their registers.
  Signature system_call_signature(KernelTypes& types, Architecture architecture) const;

  uint32_t id = 0;
  std::vector<Field> fields;
};

}  // namespace unspool::probes
