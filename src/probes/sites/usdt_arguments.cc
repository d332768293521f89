#include "probes/sites/usdt_arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace unspool::probes {
namespace {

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

bool remove_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

// Turns an assembler's operands into places. It lives for one call of usdt_signature.
class Operands {
 public:
  Operands(Architecture architecture, const SymbolAddress& address_of)
      : architecture_(architecture), address_of_(address_of) {}

  Place place_of(std::string_view operand) const {
    if (const auto index = register_named(operand)) return Place::in_register(*index);
    return architecture_ == Architecture::x86_64 ? x86_place(operand) : arm64_place(operand);
  }

 private:
  static Place computed(const std::optional<PlanSteps>& code) {
    return code ? Place::computed(*code) : Place();
  }
  static Place in_memory(const std::optional<PlanSteps>& code) {
    return code ? Place::in_memory(*code) : Place();
  }

  std::optional<unsigned> register_named(std::string_view name) const {
    remove_prefix(name, "%");
    return register_index(architecture_, name);
  }

  // Translates a sum of numbers and at most one symbol, such as "8+table" or "table-4".
  std::optional<PlanSteps> sum(std::string_view text) const {
    std::optional<PlanSteps> symbol;
    uint64_t offset = 0;
    while (!text.empty()) {
      remove_prefix(text, "+");
      const std::string_view term = text.substr(0, text.find_first_of("+-", 1));
      text.remove_prefix(term.size());
      if (const auto number = number_in(term)) {
        offset += static_cast<uint64_t>(*number);
        continue;
      }
      if (symbol || !address_of_) return std::nullopt;
      symbol = address_of_(term.ends_with("@tpoff") || term.ends_with("@TPOFF")
                               ? term.substr(0, term.find('@'))
                               : term);
      if (!symbol) return std::nullopt;
    }
    return symbol.value_or(step(PLAN_CONSTANT)) + step(PLAN_ADD, {.number = offset});
  }

  // Adds a register, if one is named, times a factor, if one is given.
  std::optional<PlanSteps> plus(const std::optional<PlanSteps>& code, std::string_view name,
                                std::string_view factor = "") const {
    if (!code || name.empty()) return code;
    const auto index = register_named(name);
    const auto times = factor.empty() ? 1 : number_in(factor);
    if (!index || !times) return std::nullopt;
    return *code + step(PLAN_ADD_REGISTER, {.a = *index, .number = static_cast<uint64_t>(*times)});
  }

  // Takes "$CONSTANT", "%ah" and its like, or "%fs:SUM(BASE,INDEX,SCALE)" with any parts left out.
  Place x86_place(std::string_view operand) const {
    if (remove_prefix(operand, "$")) return computed(sum(operand));
    if (operand.size() == 3 && operand.starts_with('%') && operand.ends_with('h')) {
      const auto whole = register_named(fmt::format("{}x", operand[1]));
      return whole ? Place::in_register(*whole).part(1, 1) : Place();
    }
    const bool is_in_thread = remove_prefix(operand, "%fs:");
    if (operand.ends_with(')')) operand.remove_suffix(1);
    auto address = sum(take_until(operand, '('));
    std::string_view base = take_until(operand, ',');
    const bool has_symbol = address && address->front().operation != PLAN_CONSTANT;
    const bool is_thread_local = address && address->front().operation == PLAN_THREAD_POINTER;
    if (has_symbol && base == "%rip") base = "";  // The symbol's address is whole already.
    // Without the prefix, the thread pointer comes from the base register.
    if (is_thread_local && !is_in_thread) address->front() = step(PLAN_CONSTANT).front();
    if (address && is_in_thread && !has_symbol)
      address->front() = step(PLAN_THREAD_POINTER).front();
    const std::string_view index = take_until(operand, ',');
    return in_memory(plus(plus(address, base), index, operand));
  }

  // Takes "CONSTANT", "[BASE]", "[BASE, OFFSET]", "[BASE, #:lo12:SUM]" or "[BASE, INDEX, sxtw 2]".
  Place arm64_place(std::string_view operand) const {
    if (operand == "xzr" || operand == "wzr") operand = "0";
    remove_prefix(operand, "#");
    if (!remove_prefix(operand, "[") || !operand.ends_with(']')) return computed(sum(operand));
    operand.remove_suffix(1);
    const std::string_view base = take_until(operand, ',');
    std::string_view second = take_until(operand, ',');
    remove_prefix(second, "#");
    // The base register holds the page of the symbol, whose address we know whole.
    if (remove_prefix(second, ":lo12:")) return in_memory(sum(second));
    const auto index = register_named(second);
    if (!index) return operand.empty() ? in_memory(plus(sum(second), base)) : Place();

    const std::string_view extension = take_until(operand, ' ');
    remove_prefix(operand, "#");
    const auto shift = operand.empty() ? 0 : number_in(operand);
    if (!shift || *shift < 0 || *shift > 4) return {};
    PlanSteps offset = step(PLAN_REGISTER, {.a = *index});
    if (second.starts_with('w'))
      offset += step(PLAN_BITS, {.b = 32, .number = extension == "sxtw" ? 1U : 0U});
    return in_memory(plus(offset + step(PLAN_MULTIPLY, {.number = uint64_t{1} << *shift}), base));
  }

  Architecture architecture_;
  const SymbolAddress& address_of_;
};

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

Signature usdt_signature(std::string_view arguments, Architecture architecture,
                         const SymbolAddress& address_of) {
  const Operands operands(architecture, address_of);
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
                                    type_of(size), operands.place_of(operand)});
  }
  return signature;
}

}  // namespace unspool::probes
