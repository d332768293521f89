#include "runtimes/jit/names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace unspool::runtimes::jit {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes the number off the end of "TEXT:NUMBER".
std::optional<uint32_t> take_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == kNone) return std::nullopt;
  uint32_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  text = text.substr(0, colon);
  return number;
}

// Reads labels like: JS:*leaf /srv/app.js:12:14
std::optional<SourcePosition> from_v8(std::string_view label) {
  constexpr auto kTags = std::to_array<std::string_view>(
      {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Eval:", "Script:"});
  if (std::ranges::none_of(kTags, [&](auto tag) { return take_prefix(label, tag); })) return {};
  label.remove_prefix(std::min(label.find_first_not_of("*~^+'"), label.size()));
  SourcePosition source;
  if (const std::optional<uint32_t> last = take_number(label)) {
    source.start_line = take_number(label).value_or(*last);
    // Both a name and a path may hold spaces.
    size_t gap = std::min(label.find(" /"), label.find(" file:"));
    if (gap == kNone) gap = label.rfind(' ');
    if (gap != kNone) source.file = label.substr(gap + 1);
    label = label.substr(0, gap);
  }
  source.function = label.empty() ? "(anonymous)" : label;
  return source;
}

// Reads labels like: py::Cart.total:/srv/shop.py
std::optional<SourcePosition> from_cpython(std::string_view label) {
  if (!take_prefix(label, "py::") || label.find(':') == kNone) return {};
  const size_t colon = label.find(':');
  return SourcePosition{std::string(label.substr(0, colon)), std::string(label.substr(colon + 1))};
}

// Reads labels like: instance int32 [shop] Shop.Cart::Total(bool)[OptimizedTier1]
std::optional<SourcePosition> from_dotnet(std::string_view label) {
  const size_t colons = label.find("::");
  const size_t assembly = label.substr(0, colons).rfind("] ");
  const size_t parameters = label.find('(', colons);
  if (assembly == kNone || parameters == kNone) return {};
  std::string name(label.substr(assembly + 2, parameters - assembly - 2));
  return SourcePosition{name.replace(colons - assembly - 2, 2, ".")};
}

// Reads labels like: int shop.Cart.total(boolean)
std::optional<SourcePosition> from_hotspot(std::string_view label) {
  const size_t gap = label.find(' ');
  const size_t parameters = label.find('(');
  if (!label.ends_with(')') || parameters == kNone || gap >= parameters) return {};
  const std::string_view name = label.substr(gap + 1, parameters - gap - 1);
  if (name.find(' ') != kNone || name.find('.') == kNone) return {};
  return SourcePosition{std::string(name)};
}

// Reads labels like: Lshop/Cart;::total, or Lshop/Cart;total(Z)I
std::optional<SourcePosition> from_jvm_agent(std::string_view label) {
  const size_t semicolon = label.find(';');
  if (!label.starts_with('L') || semicolon == kNone || label.find(' ') < semicolon) return {};
  std::string name(label.substr(1, semicolon - 1));
  std::ranges::replace(name, '/', '.');
  label.remove_prefix(semicolon + 1);
  take_prefix(label, "::");
  return SourcePosition{name + '.' + std::string(label.substr(0, label.find('(')))};
}

}  // namespace

SourcePosition tidy_name(std::string_view label) {
  for (const auto style : {from_v8, from_cpython, from_dotnet, from_hotspot, from_jvm_agent}) {
    if (std::optional<SourcePosition> source = style(label)) return *std::move(source);
  }
  return {std::string(label)};
}

}  // namespace unspool::runtimes::jit
