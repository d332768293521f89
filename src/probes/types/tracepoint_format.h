#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probes/types/kernel_types.h"
#include "probes/types/registers.h"

namespace unspool::probes {

// The layout of a tracepoint's record, parsed from its format file in tracefs. It is used on the
// caller's thread.
struct TracepointFormat {
  struct Field {
    std::string type;  // For an array, the type of its elements.
    std::string name;
    uint64_t offset = 0;
    uint64_t size = 0;
    bool is_signed = false;
    bool is_array = false;
    // A __data_loc or __rel_loc field holds only the offset of its bytes, which counts from the
    // start of the record or from the end of the field respectively.
    enum class Storage : uint8_t { in_place, from_record, from_field } storage = Storage::in_place;
  };

  // The fields that every record begins with are left out: BPF programs don't get them.
  static TracepointFormat parse(std::string_view text);

  // Returns the fields as parameters whose places are in the tracepoint's record.
  Signature signature(KernelTypes& types) const;
  // Given the format of sys_enter_NAME, returns the system call's parameters, whose places are its
  // argument registers.
  Signature system_call_signature(KernelTypes& types, Architecture architecture) const;

  uint32_t id = 0;
  std::vector<Field> fields;
};

}  // namespace unspool::probes
