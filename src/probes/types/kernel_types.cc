#include "probes/types/kernel_types.h"

#include <absl/strings/str_split.h>
#include <bpf/btf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace unspool::probes {
namespace {

std::string name_of(const btf* data, uint32_t id) {
  if (id == 0) return "void";
  const btf_type* type = btf__type_by_id(data, id);
  std::string name = btf__name_by_offset(data, type->name_off);
  switch (btf_kind(type)) {
    case BTF_KIND_PTR: return declaration(name_of(data, type->type), "*");
    case BTF_KIND_CONST: {
      const std::string inner = name_of(data, type->type);
      return inner.ends_with('*') ? inner : "const " + inner;
    }
    case BTF_KIND_VOLATILE:
    case BTF_KIND_RESTRICT:
    case BTF_KIND_TYPE_TAG: return name_of(data, type->type);
    case BTF_KIND_ARRAY:
      return fmt::format("{}[{}]", name_of(data, btf_array(type)->type), btf_array(type)->nelems);
    case BTF_KIND_STRUCT:
    case BTF_KIND_FWD: return declaration("struct", name);
    case BTF_KIND_UNION: return declaration("union", name);
    case BTF_KIND_ENUM:
    case BTF_KIND_ENUM64: return declaration("enum", name);
    case BTF_KIND_FUNC_PROTO: return "function";
    default: return name;
  }
}

void convert_integer(const btf_type* raw, Type& type) {
  type.kind = Type::Kind::integer;
  if (type.name == "char") type.kind = Type::Kind::character;
  if ((btf_int_encoding(raw) & BTF_INT_BOOL) != 0) type.kind = Type::Kind::boolean;
  type.is_signed = (btf_int_encoding(raw) & BTF_INT_SIGNED) != 0;
}

void convert_enumeration(const btf* data, const btf_type* raw, Type& type) {
  type.kind = Type::Kind::enumeration;
  type.is_signed = btf_kflag(raw);
  for (size_t i = 0; i < btf_vlen(raw); ++i) {
    if (btf_is_enum64(raw)) {
      const auto* value = btf_enum64(raw) + i;
      type.enumerators.emplace_back(btf__name_by_offset(data, value->name_off),
                                    btf_enum64_value(value));
    } else {
      const auto* value = btf_enum(raw) + i;
      type.enumerators.emplace_back(
          btf__name_by_offset(data, value->name_off),
          type.is_signed ? int64_t{value->val} : int64_t{static_cast<uint32_t>(value->val)});
    }
  }
}

// Recognises C's built-in integer types and void. They can't be looked up by name, because BTF
// spells them as the compiler chose to.
const Type* basic_type(std::span<const std::string> words) {
  uint64_t size = 4;
  bool is_signed = true;
  for (const std::string& word : words) {
    if (word == "char" && words.size() == 1) return character_type();
    if (word == "void") return void_type();
    if (word == "unsigned") {
      is_signed = false;
    } else if (word == "char" || word == "short" || word == "long") {
      size = word == "char" ? 1 : word == "short" ? 2 : 8;
    } else if (word != "int" && word != "signed") {
      return nullptr;
    }
  }
  return integer_type(size, is_signed);
}

}  // namespace

KernelTypes::Unit& KernelTypes::unit(const std::string& module) {
  const auto [entry, added] = units_.try_emplace(module);
  Unit& result = entry->second;
  if (!added) return result;
  const std::string path = "/sys/kernel/btf/" + (module.empty() ? "vmlinux" : module);
  btf* base = module.empty() ? nullptr : unit("").data.get();
  if (access(path.c_str(), R_OK) != 0 || (!module.empty() && base == nullptr)) return result;
  result.data.reset(btf__parse_raw_split(path.c_str(), base), btf__free);
  if (!result.data) return result;

  for (uint32_t id = base != nullptr ? btf__type_cnt(base) : 1;
       id < btf__type_cnt(result.data.get()); ++id) {
    const btf_type* type = btf__type_by_id(result.data.get(), id);
    if (type->name_off == 0) continue;
    const std::string_view name = btf__name_by_offset(result.data.get(), type->name_off);
    const auto [known, is_new] = result.ids.try_emplace({btf_kind(type), name}, id);
    if (!is_new && btf_is_func(type)) known->second = 0;
  }
  return result;
}

uint32_t KernelTypes::find(const Unit& unit, unsigned kind, std::string_view name) {
  const auto found = unit.ids.find(std::pair(kind, name));
  return found == unit.ids.end() ? 0 : found->second;
}

const Type* KernelTypes::type(Unit& unit, uint32_t id) {
  if (id == 0) return void_type();
  if (const auto known = unit.types.find(id); known != unit.types.end()) return known->second;
  const Type* converted = keep(convert(unit, id));
  unit.types[id] = converted;
  return converted;
}

Type KernelTypes::convert(Unit& unit, uint32_t id) {
  const btf* data = unit.data.get();
  const btf_type* raw = btf__type_by_id(data, id);
  Type result = btf_is_mod(raw) || btf_is_typedef(raw) ? *type(unit, raw->type) : Type();
  result.name = name_of(data, id);
  if (btf_is_int(raw)) {
    convert_integer(raw, result);
  } else if (btf_is_any_enum(raw)) {
    convert_enumeration(data, raw, result);
  } else if (btf_is_float(raw)) {
    result.kind = Type::Kind::floating;
  } else if (btf_is_ptr(raw)) {
    result.kind = Type::Kind::pointer;
    result.pointee = [this, &unit, target = raw->type] { return type(unit, target); };
  } else if (btf_is_array(raw)) {
    result.kind = Type::Kind::array;
    result.element = type(unit, btf_array(raw)->type);
    result.count = btf_array(raw)->nelems;
  } else if (btf_is_composite(raw)) {
    result.kind = Type::Kind::record;
    for (uint32_t i = 0; i < btf_vlen(raw); ++i) {
      const btf_member& member = btf_members(raw)[i];
      result.members.push_back({btf__name_by_offset(data, member.name_off), type(unit, member.type),
                                btf_member_bit_offset(raw, i), btf_member_bitfield_size(raw, i)});
    }
  } else {
    return result;
  }
  result.size = static_cast<uint64_t>(std::max<int64_t>(btf__resolve_size(data, id), 0));
  result.alignment = static_cast<uint64_t>(std::max(btf__align_of(data, id), 1));
  return result;
}

Signature KernelTypes::prototype(Unit& unit, uint32_t id) {
  const btf_type* raw = btf__type_by_id(unit.data.get(), id);
  Signature signature;
  for (const btf_param& parameter : std::span(btf_params(raw), btf_vlen(raw))) {
    if (parameter.type == 0) break;  // The "..." of a variadic function.
    std::string name = btf__name_by_offset(unit.data.get(), parameter.name_off);
    if (name.empty()) name = fmt::format("arg{}", signature.parameters.size());
    signature.parameters.push_back({std::move(name), type(unit, parameter.type)});
  }
  if (raw->type != 0) signature.result = {"ret", type(unit, raw->type)};
  return signature;
}

std::optional<Signature> KernelTypes::function(const std::string& module, const std::string& name) {
  Unit& owner = unit(module);
  const uint32_t id = find(owner, BTF_KIND_FUNC, name);
  if (id == 0) return std::nullopt;
  return prototype(owner, btf__type_by_id(owner.data.get(), id)->type);
}

std::optional<Signature> KernelTypes::raw_tracepoint(const std::string& module,
                                                     const std::string& name) {
  // The tracepoint's helper functions are tried first, since its typedef lacks parameter names.
  auto signature = function(module, "__probestub_" + name);
  if (!signature) signature = function(module, "__traceiter_" + name);
  Unit& owner = unit(module);
  if (const uint32_t id = find(owner, BTF_KIND_TYPEDEF, "btf_trace_" + name);
      !signature && id != 0) {
    const btf* data = owner.data.get();
    signature = prototype(owner, btf__type_by_id(data, btf__type_by_id(data, id)->type)->type);
    for (size_t i = 1; i < signature->parameters.size(); ++i)
      signature->parameters[i].name = fmt::format("arg{}", i - 1);
  }
  if (!signature || signature->parameters.empty()) return std::nullopt;
  // The first parameter is the handler's private data, not an argument of the tracepoint.
  signature->parameters.erase(signature->parameters.begin());
  signature->result.reset();
  return signature;
}

const Type* KernelTypes::spelled(std::string_view spelling) {
  while (spelling.ends_with(' ')) spelling.remove_suffix(1);
  if (spelling.ends_with(" const") || spelling.ends_with("*const"))
    return spelled(spelling.substr(0, spelling.size() - 5));
  if (spelling.ends_with('*')) {
    Type pointer = *void_pointer_type();
    pointer.name = spelling;
    pointer.pointee = [this, target = std::string(spelling.substr(0, spelling.size() - 1))] {
      const Type* found = spelled(target);
      return found != nullptr ? found : void_type();
    };
    return keep(std::move(pointer));
  }
  std::vector<std::string> words = absl::StrSplit(std::string(spelling), ' ', absl::SkipEmpty());
  std::erase_if(words, [](const std::string& word) {
    return word == "const" || word == "volatile" || word.starts_with("__attribute__");
  });
  if (words.empty()) return nullptr;
  const Type* found = basic_type(words);
  if (found == nullptr) {
    const unsigned kind = words[0] == "struct"  ? BTF_KIND_STRUCT
                          : words[0] == "union" ? BTF_KIND_UNION
                          : words[0] == "enum"  ? BTF_KIND_ENUM
                                                : BTF_KIND_TYPEDEF;
    const uint32_t id = find(unit(""), kind, words.back());
    if (id == 0) return nullptr;
    found = type(unit(""), id);
  }
  Type named = *found;
  named.name = spelling;
  return keep(std::move(named));
}

const Type* KernelTypes::array_of(const Type* element, uint64_t count) {
  return keep(
      {.kind = Type::Kind::array,
       .name = count == 0 ? element->name + "[]" : fmt::format("{}[{}]", element->name, count),
       .size = element->size * count,
       .element = element,
       .count = count});
}

}  // namespace unspool::probes
