#include "probes/sites/usdt.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

#include "elf/notes.h"

namespace unspool::probes {
namespace {

constexpr uint32_t kNoteType = 3;

std::optional<int64_t> number_in(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hex = text.starts_with("0x");
  uint64_t magnitude = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), magnitude, hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return static_cast<int64_t>(negative ? -magnitude : magnitude);
}

// Removes and returns what comes before the first `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  while (text.starts_with(' ')) text.remove_prefix(1);
  return head;
}

Place constant(std::string_view text) {
  const auto number = number_in(text);
  return number ? Place::computed(step(PLAN_CONSTANT, {.number = static_cast<uint64_t>(*number)}))
                : Place();
}

// Returns the place of the memory operand offset + base + index * scale. Any part may be empty.
Place memory(Architecture architecture, std::string_view offset, std::string_view base,
             std::string_view index, std::string_view scale) {
  const auto displacement = offset.empty() ? 0 : number_in(offset);
  if (!displacement) return {};
  PlanSteps address = step(PLAN_CONSTANT);
  for (const auto& [name, factor] :
       {std::pair(base, std::string_view()), std::pair(index, scale)}) {
    if (name.empty()) continue;
    const auto found = register_index(architecture, name.substr(name.starts_with('%') ? 1 : 0));
    const auto times = factor.empty() ? 1 : number_in(factor);
    if (!found || !times) return {};
    address += step(PLAN_ADD_REGISTER, {.a = *found, .number = static_cast<uint64_t>(*times)});
  }
  return Place::in_memory(address, static_cast<uint64_t>(*displacement));
}

Place place_of(std::string_view operand, Architecture architecture) {
  const bool x86 = architecture == Architecture::x86_64;
  if (const auto index =
          register_index(architecture, operand.substr(operand.starts_with('%') ? 1 : 0))) {
    return Place::in_register(*index);
  }
  if (x86 && operand.starts_with('$')) return constant(operand.substr(1));
  if (!operand.ends_with(x86 ? ')' : ']'))
    return x86 ? Place() : constant(operand == "xzr" || operand == "wzr" ? "0" : operand);
  operand.remove_suffix(1);
  const std::string_view before = take_until(operand, x86 ? '(' : '[');
  const std::string_view base = take_until(operand, ',');
  std::string_view second = take_until(operand, ',');
  if (x86) return memory(architecture, before, base, second, operand);
  if (!operand.empty()) return {};
  if (second.starts_with('#')) second.remove_prefix(1);
  return second.starts_with('x') ? memory(architecture, "", base, second, "")
                                 : memory(architecture, second, base, "", "");
}

// Returns the type for an argument's size prefix: "-4" is a signed integer of four bytes, and "8f"
// a double. Old notes give no size.
const Type* type_of(std::string_view size) {
  const bool floating = size.ends_with('f');
  const int64_t bytes = number_in(size.substr(0, size.size() - (floating ? 1 : 0))).value_or(0);
  const uint64_t magnitude =
      bytes < 0 ? -static_cast<uint64_t>(bytes) : static_cast<uint64_t>(bytes);
  if (size.empty()) return untyped_word();
  if (magnitude > 8 || !std::has_single_bit(magnitude) || (floating && magnitude < 4))
    return void_type();
  return floating ? float_type(magnitude) : integer_type(magnitude, bytes < 0);
}

}  // namespace

std::vector<UsdtNote> read_usdt_notes(const elf::File& file) {
  const elf::Section* section = file.find_section(".note.stapsdt");
  if (section == nullptr) return {};
  const elf::Section* base = file.find_section(".stapsdt.base");
  const Bytes bytes = file.read(*section);
  std::vector<UsdtNote> notes;
  for (const elf::Note& note : elf::parse_notes(bytes)) {
    if (note.owner != "stapsdt" || note.type != kNoteType) continue;
    ByteReader reader(note.content);
    const auto address = reader.read<uint64_t>();
    const auto linked_base = reader.read<uint64_t>();
    const auto semaphore = reader.read<uint64_t>();
    // Prelinking moves the sections and leaves the notes as they were.
    const uint64_t moved =
        base != nullptr && linked_base != 0 ? base->address.value - linked_base : 0;
    UsdtNote result{.provider = std::string(reader.c_string()),
                    .name = std::string(reader.c_string()),
                    .address = ElfAddress(address + moved),
                    .arguments = std::string(reader.c_string())};
    if (semaphore != 0) result.semaphore = ElfAddress(semaphore + moved);
    if (reader.ok()) notes.push_back(std::move(result));
  }
  return notes;
}

Signature usdt_signature(std::string_view arguments, Architecture architecture) {
  Signature signature;
  while (!arguments.empty()) {
    // Spaces separate the arguments, but arm64's "[sp, 12]" has a space inside it.
    size_t end = arguments.find_first_of(" [");
    if (end != std::string_view::npos && arguments[end] == '[')
      end = arguments.find(' ', arguments.find(']'));
    std::string_view operand = arguments.substr(0, end);
    arguments.remove_prefix(std::min(operand.size() + 1, arguments.size()));
    if (operand.empty()) continue;
    const std::string_view size =
        operand.find('@') != std::string_view::npos ? take_until(operand, '@') : "";
    signature.parameters.push_back({fmt::format("arg{}", signature.parameters.size()),
                                    type_of(size), place_of(operand, architecture)});
  }
  return signature;
}

}  // namespace unspool::probes
