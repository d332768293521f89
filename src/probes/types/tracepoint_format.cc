#include "probes/types/tracepoint_format.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "probes/types/conventions.h"

namespace unspool::probes {
namespace {

using Field = TracepointFormat::Field;

uint64_t number_after(std::string_view text, std::string_view label) {
  uint64_t number = 0;
  if (const size_t at = text.find(label); at != std::string_view::npos) {
    std::from_chars(text.begin() + at + label.size(), text.end(), number);
  }
  return number;
}

// Parses what follows "field:" in a line such as
// "field:char comm[16];\toffset:8;\tsize:16;\tsigned:0;".
Field parse_field(std::string_view line) {
  Field field{.offset = number_after(line, "offset:"),
              .size = number_after(line, "size:"),
              .is_signed = number_after(line, "signed:") != 0};
  std::string text(line.substr(0, line.find(';')));
  if (text.starts_with("__data_loc ") || text.starts_with("__rel_loc ")) {
    field.storage = text[2] == 'd' ? Field::Storage::from_record : Field::Storage::from_field;
    text.erase(0, text.find(' ') + 1);
  }
  if (const size_t bracket = text.find('['); bracket != std::string::npos) {
    field.is_array = true;
    text.erase(bracket, text.rfind(']') + 1 - bracket);
  }
  const size_t name = text.find_last_of(" *") + 1;
  field.name = text.substr(name);
  field.type = text.substr(0, name);
  while (field.type.ends_with(' ')) field.type.pop_back();
  return field;
}

const Type* type_of(const Field& field, KernelTypes& types) {
  const Type* declared = types.spelled(field.type);
  if (field.is_array || field.storage != Field::Storage::in_place) {
    const Type* element =
        declared != nullptr && declared->size != 0 ? declared : integer_type(1, false);
    return types.array_of(
        element, field.storage == Field::Storage::in_place ? field.size / element->size : 0);
  }
  // A system call's arguments are widened to a word, of which the declared type is the low part.
  if (declared != nullptr && declared->size != 0 && declared->size <= field.size) return declared;
  if (field.size <= 8 && std::has_single_bit(field.size))
    return integer_type(field.size, field.is_signed);
  return types.array_of(integer_type(1, false), field.size);
}

// Marks the parameters of a system call that are not C strings. A `const char *` that a length
// follows is read to that length. A `char *` whose name or following length suggests a buffer to be
// filled is shown as a pointer.
void mark_buffers(std::vector<Variable>& parameters, KernelTypes& types) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    Variable& parameter = parameters[i];
    const std::string& type = parameter.type->name;
    const std::string next = i + 1 < parameters.size() ? parameters[i + 1].name : "";
    if (type == "const char *" && (next == "count" || next == "len" || next == "msg_len")) {
      parameter.length = parameters[i + 1].place.load(8, PLAN_ANY_MEMORY);
    } else if (type == "char *" &&
               (parameter.name.find("buf") != std::string::npos || parameter.name == "optval" ||
                parameter.name == "list" || next == "len" || next == "msg_len")) {
      Type buffer = *void_pointer_type();
      buffer.name = type;
      buffer.pointee = [] { return integer_type(1, false); };
      parameter.type = types.keep(std::move(buffer));
    }
  }
}

}  // namespace

TracepointFormat TracepointFormat::parse(std::string_view text) {
  constexpr std::string_view kLabel = "\tfield:";
  TracepointFormat format{.id = static_cast<uint32_t>(number_after(text, "\nID: "))};
  for (size_t at = text.find(kLabel); at != std::string_view::npos; at = text.find(kLabel)) {
    text.remove_prefix(at + kLabel.size());
    Field field = parse_field(text.substr(0, text.find('\n')));
    if (!field.name.starts_with("common_")) format.fields.push_back(std::move(field));
  }
  // Recent kernels add copies of a system call's strings, but not for BPF programs.
  if (!format.fields.empty() && format.fields[0].name == "__syscall_nr") {
    std::erase_if(format.fields,
                  [](const Field& field) { return field.storage != Field::Storage::in_place; });
  }
  return format;
}

Signature TracepointFormat::signature(KernelTypes& types) const {
  const PlanSteps record = step(PLAN_REGISTER, {.a = PLAN_CONTEXT});
  Signature result;
  for (const Field& field : fields) {
    if (field.name == "__syscall_nr") continue;
    Place place = Place::in_memory(record, field.offset);
    if (field.storage != Field::Storage::in_place) {
      const PlanSteps address =
          record + step(PLAN_LOAD, {.a = PLAN_ANY_MEMORY, .b = 2, .number = field.offset}) +
          step(PLAN_ADD_REGISTER, {.a = PLAN_CONTEXT, .number = 1});
      place = Place::in_memory(
          address, field.storage == Field::Storage::from_field ? field.offset + field.size : 0);
    }
    result.parameters.push_back({field.name, type_of(field, types), std::move(place)});
  }
  if (!fields.empty() && fields[0].name == "__syscall_nr") mark_buffers(result.parameters, types);
  return result;
}

Signature TracepointFormat::system_call_signature(KernelTypes& types,
                                                  Architecture architecture) const {
  Signature result{.result = Variable{"ret", types.spelled("long"), integer_result(architecture)}};
  for (const Field& field : fields) {
    if (field.name == "__syscall_nr") continue;
    result.parameters.push_back({field.name, type_of(field, types),
                                 system_call_argument(architecture, result.parameters.size())});
  }
  mark_buffers(result.parameters, types);
  return result;
}

}  // namespace unspool::probes
