#pragma once

#include <optional>

#include "bpf/runtimes/v8.h"
#include "elf/file.h"

namespace unspool::runtimes::v8 {

// Where V8 keeps what only user space reads. Each field is an offset in bytes, unless its comment
// says not.
struct ObjectLayout {
  uint8_t shared_data;
  uint8_t script_source, script_line_offset;
  uint8_t bytecode_positions, bytecode_start;
  // Machine code follows the header of an InstructionStream, which leads to a Code. Before
  // Node.js 20 those are one object, and stream_code is zero.
  uint8_t stream_code, stream_start;
  uint8_t code_data, code_positions, code_flags, code_size;
  uint8_t data_literals, data_function, data_inlinings;  // In an optimised Code's data.
  uint8_t regexp_source;
  uint8_t wasm_code_size, wasm_code_index;  // Both are zero if they are not known.
  uint8_t regexp_kind, baseline_kind;       // Kinds of Code. Those above baseline are optimised.
  uint16_t stream_type, code_type, wasm_instance_type, wasm_module_type;  // Instance types.
  bool has_early_scope_position;  // A ScopeInfo has its position before its locals, not after.
  bool has_breakable_positions;   // See read_positions().
};

struct Layouts {
  abi::v8_layout walker;
  ObjectLayout objects;
};

// Reads the v8dbg_ constants that Node.js exports for debuggers. Returns nothing if the file has no
// such constants; throws if they describe a V8 that we do not know.
std::optional<Layouts> read_layouts(const elf::File& file);

}  // namespace unspool::runtimes::v8
