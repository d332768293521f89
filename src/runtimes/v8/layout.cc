#include "runtimes/v8/layout.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/error.h"
#include "elf/exports.h"

namespace unspool::runtimes::v8 {
namespace {

Error unknown(std::string_view what) {
  return {ErrorKind::unsupported, "its V8 {}, and Unspool knows those of Node.js 20 to 24", what};
}

// Looks up a file's v8dbg_ constants, for one call of read_layout().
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

uint8_t after(uint8_t offset, int bytes) { return static_cast<uint8_t>(offset + bytes); }

}  // namespace

std::optional<abi::v8_layout> read_layout(const elf::File& file) {
  const Constants constants(file);
  if (!constants.find("off_fp_function")) return std::nullopt;
  check_encodings(constants);
  const auto scope_slot = [&](std::string_view name) { return after(8, 8 * constants.get(name)); };
  // Three fields have no constant of their own, but follow one that does.
  return abi::v8_layout{
      .frame_context = constants.get<int8_t>("off_fp_context"),
      .frame_function = constants.get<int8_t>("off_fp_function"),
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
  };
}

}  // namespace unspool::runtimes::v8
