#include "runtimes/v8/layout.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "elf/exports.h"

namespace unspool::runtimes::v8 {
namespace {

Error unknown(std::string_view what) {
  return {ErrorKind::unsupported, "its V8 {}, and Unspool knows those of Node.js 18 to 26", what};
}

// V8's major and minor version numbers. Node.js 18 has 10.2, 20 has 11.3, 22 has 12.4, 24 has 13.6,
// 25 has 14.1 and 26 has 14.6.
using Version = std::pair<int32_t, int32_t>;

Version read_version(const elf::File& file) {
  const auto number = [&](std::string_view symbol) {
    const auto address = elf::find_export(file, symbol);
    return address ? number_at<int32_t>(file.read(*address, sizeof(int32_t)), 0) : 0;
  };
  const Version version{number("_ZN2v88internal7Version6major_E"),
                        number("_ZN2v88internal7Version6minor_E")};
  if (version < Version{10, 2} || version > Version{14, 6}) {
    throw unknown(fmt::format("is version {}.{}", version.first, version.second));
  }
  return version;
}

// Looks up a file's v8dbg_ constants, for one call of read_layouts().
class Constants {
 public:
  explicit Constants(const elf::File& file) : file_(file) {}

  std::optional<int32_t> find(std::string_view name) const {
    const auto address = elf::find_export(file_, fmt::format("v8dbg_{}", name));
    // Constants that are zero are in .bss, and so read as nothing.
    if (!address) return std::nullopt;
    return ByteReader(file_.read(*address, sizeof(int32_t))).read<int32_t>();
  }

  template <class T = uint8_t>
  T get(std::string_view name) const {
    const std::optional<int32_t> value = find(name);
    if (value && std::in_range<T>(*value)) return static_cast<T>(*value);
    throw unknown(fmt::format("lacks {}", name));
  }

  // Returns `otherwise` for the versions that have no such constant.
  template <class T = uint8_t>
  T get_or(std::string_view name, int otherwise) const {
    return find(name) ? get<T>(name) : static_cast<T>(otherwise);
  }

  // A field's name ends in its type, whose spelling changes from version to version.
  uint8_t get(std::string_view stem, std::initializer_list<std::string_view> endings) const {
    for (const std::string_view ending : endings) {
      if (const std::string name = fmt::format("{}{}", stem, ending); find(name)) return get(name);
    }
    return get(stem);
  }

 private:
  const elf::File& file_;
};

// Checks what the walker takes for granted. Pointer compression, for one, would change the first
// two.
void check_encodings(const Constants& constants) {
  constexpr auto kAssumed = std::to_array<std::pair<std::string_view, int32_t>>({
      {"TaggedSize", 8},
      {"SmiShiftSize", 31},
      {"HeapObjectTag", 1},
      {"FirstNonstringType", 128},
      {"StringRepresentationMask", 7},
      {"ConsStringTag", 1},
      {"ExternalStringTag", 2},
      {"SlicedStringTag", 3},
      {"ThinStringTag", 5},
      {"OneByteStringTag", 8},
  });
  for (const auto& [name, value] : kAssumed) {
    if (constants.find(name) != value) throw unknown(fmt::format("has an unusual {}", name));
  }
}

constexpr std::string_view kRegExpSource = "class_RegExpData__source__Tagged_String_";

uint8_t after(uint8_t offset, int bytes) { return static_cast<uint8_t>(offset + bytes); }

abi::v8_layout walker_layout(const Constants& constants) {
  const auto marker = [&](std::string_view kind) {
    return static_cast<uint8_t>(2 * constants.get_or(kind, 0));
  };
  const auto scope_slot = [&](std::string_view name) { return after(8, 8 * constants.get(name)); };
  // Some fields have no constant of their own, but follow one that does.
  return abi::v8_layout{
      .frame_context = constants.get<int8_t>("off_fp_context"),
      .frame_function = constants.get<int8_t>("off_fp_function"),
      .frame_bytecode = constants.get<int8_t>("off_fp_bytecode_array"),
      .frame_position = constants.get<int8_t>("off_fp_bytecode_offset"),
      .wasm_marker = marker("frametype_WasmFrame"),
      .regexp_marker = marker("frametype_IrregexpFrame"),
      .regexp_data = constants.find(kRegExpSource) ? uint8_t{0} : uint8_t{24},
      .map_type = constants.get("class_Map__instance_type__uint16_t"),
      .function_shared = constants.get("class_JSFunction__shared__SharedFunctionInfo"),
      .shared_name = constants.get("class_SharedFunctionInfo__name_or_scope_info__",
                                   {"Object", "Tagged_Object_", "Tagged_NameOrScopeInfoT_"}),
      .shared_script = constants.get("class_SharedFunctionInfo__script_",
                                     {"or_debug_info__HeapObject", "_Tagged_HeapObject_"}),
      .shared_literal_id = after(constants.get("class_SharedFunctionInfo__flags__int"), 4),
      .script_name = constants.get("class_Script__name__Object"),
      .script_id = after(constants.get("class_Script__line_ends__Object"), 8),
      .scope_local_count = scope_slot("scopeinfo_idx_ncontextlocals"),
      .scope_locals = scope_slot("scopeinfo_idx_first_vars"),
      .string_length = constants.get("class_String__length__int32_t"),
      .string_data = constants.get("class_SeqOneByteString__chars__char"),
      .external_data = after(constants.get("class_ExternalString__resource__Object"), 8),
      .cons_first = constants.get("class_ConsString__first__String"),
      .cons_second = constants.get("class_ConsString__second__String"),
      .sliced_parent = constants.get("class_SlicedString__parent__String"),
      .sliced_offset = constants.get("class_SlicedString__offset__SMI"),
      .thin_actual = constants.get("class_ThinString__actual__String"),
      .shared_type = constants.get<uint16_t>("type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"),
      .scope_type = constants.get<uint16_t>("type_ScopeInfo__SCOPE_INFO_TYPE"),
      .script_type = constants.get<uint16_t>("type_Script__SCRIPT_TYPE"),
      .bytecode_type = constants.get<uint16_t>("type_BytecodeArray__BYTECODE_ARRAY_TYPE"),
  };
}

// No constant describes a WasmCode, which is a C++ object. Returns where it has its size and its
// function's index, for the versions that we have checked and those between two that agree.
std::pair<uint8_t, uint8_t> wasm_code_fields(Version version) {
  if (version == Version{10, 2}) return {32, 48};
  if (version >= Version{11, 3} && version <= Version{12, 4}) return {24, 44};
  if (version >= Version{13, 6}) return {32, 56};
  return {};
}

// The numbers here are from V8's sources, for what some or all versions have no constant for.
ObjectLayout object_layout(const Constants& constants, Version version) {
  const auto element = [&](std::string_view index, int otherwise) {
    return after(16,
                 8 * constants.get_or(fmt::format("DeoptimizationData{}Index", index), otherwise));
  };
  const auto code_type = constants.get<uint16_t>("type_Code__CODE_TYPE");
  const auto stream_type =
      constants.get_or<uint16_t>("type_InstructionStream__INSTRUCTION_STREAM_TYPE", code_type);
  const uint8_t code_data = version <= Version{11, 3} ? 16 : 8;
  const bool wraps_bytecode =
      constants.find("class_BytecodeArray__wrapper__Tagged_BytecodeWrapper_").has_value();
  const auto [wasm_code_size, wasm_code_index] = wasm_code_fields(version);
  return {
      .shared_data = 8,
      .script_source = constants.get("class_Script__source__Object"),
      .script_line_offset = after(constants.get("class_Script__name__Object"), 8),
      .bytecode_positions = wraps_bytecode ? uint8_t{24} : uint8_t{32},
      .bytecode_start = constants.get("class_BytecodeArray__data__uintptr_t"),
      .stream_code = stream_type == code_type ? uint8_t{0} : uint8_t{8},
      .stream_start = constants.get("class_", {"InstructionStream__instruction_start__uintptr_t",
                                               "Code__instruction_start__uintptr_t"}),
      .code_data = code_data,
      .code_positions = after(code_data, 8),
      .code_flags = constants.get_or("class_Code__flags__uint32_t", 48),
      .code_size = constants.get_or("class_Code__instruction_size__int", 56),
      .data_literals = element("LiteralArray", 2),
      .data_function = element("WrappedSharedFunctionInfo", 6),
      .data_inlinings = element("InliningPositions", 7),
      .regexp_source = constants.get_or(kRegExpSource, 24),
      .wasm_code_size = wasm_code_size,
      .wasm_code_index = wasm_code_index,
      .regexp_kind = version > Version{14, 1} ? uint8_t{4} : uint8_t{3},
      .baseline_kind = constants.get("CodeKindBaseline"),
      .stream_type = stream_type,
      .code_type = code_type,
      .wasm_instance_type =
          constants.get_or<uint16_t>("type_WasmInstanceObject__WASM_INSTANCE_OBJECT_TYPE", 0),
      .wasm_module_type =
          constants.get_or<uint16_t>("type_WasmModuleObject__WASM_MODULE_OBJECT_TYPE", 0),
      .has_early_scope_position = constants.get("scopeinfo_idx_first_vars") > 3,
      .has_breakable_positions = version > Version{13, 6},
  };
}

}  // namespace

std::optional<Layouts> read_layouts(const elf::File& file) {
  const Constants constants(file);
  if (!constants.find("off_fp_function")) return std::nullopt;
  const Version version = read_version(file);
  check_encodings(constants);
  return Layouts{walker_layout(constants), object_layout(constants, version)};
}

}  // namespace unspool::runtimes::v8
