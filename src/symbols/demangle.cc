#include "symbols/demangle.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <optional>

// Keeps libiberty.h from declaring a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace unspool::symbols {
namespace {

// libiberty works on the stack, with about 100 bytes for each byte of the name.
constexpr size_t kMaxMangledSize = 8192;
// Back references let a short name stand for gigabytes of text.
constexpr size_t kMaxDemangledSize = 65536;

constexpr std::array<std::string_view, 11> kCloneWords = {
    "cold",   "isra",       "part",        "constprop", "lto_priv", "llvm",
    "__uniq", "localalias", "specialized", "warm",      "__part"};

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

struct TooLong : std::exception {};

std::optional<std::string> run(Demangler demangler, const std::string& symbol, int options) {
  // Throwing is the only way to stop it early.
  const auto append = [](const char* piece, size_t size, void* opaque) {
    auto& text = *static_cast<std::string*>(opaque);
    if (text.size() + size > kMaxDemangledSize) throw TooLong();
    if (size > 0) text.append(piece, size);
  };
  std::string text;
  try {
    if (demangler(symbol.c_str(), options, append, &text) == 0) return std::nullopt;
  } catch (const TooLong&) {
    return std::nullopt;
  }
  return text;
}

void erase_abi_tags(std::string& name) {
  for (size_t at = 0; (at = name.find("[abi:", at)) != std::string::npos;) {
    const size_t end = name.find(']', at);
    if (end == std::string::npos) return;
    name.erase(at, end + 1 - at);
  }
}

// libiberty prints the parameters of a thunk's target whatever the options say.
void erase_parameters(std::string& name) {
  int depth = 0;
  for (size_t at = name.rfind(')') + 1; at-- > 0;) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) {
      name.resize(at);
      return;
    }
  }
}

// "camlList__map_123" and, since OCaml 5.1, "camlList.map_123" are "List.map_123".
std::optional<std::string> demangle_ocaml(std::string_view symbol) {
  constexpr std::string_view kPrefix = "caml";
  if (symbol.size() <= kPrefix.size() || !symbol.starts_with(kPrefix)) return std::nullopt;
  symbol.remove_prefix(kPrefix.size());
  if (!absl::ascii_isupper(symbol.front())) return std::nullopt;
  std::string name;
  while (!symbol.empty()) {
    uint32_t code = 0;
    if (symbol.starts_with("__")) {
      name += '.';
      symbol.remove_prefix(2);
    } else if (symbol.size() >= 3 && symbol[0] == '$' &&
               absl::SimpleHexAtoi({symbol.data() + 1, 2}, &code)) {
      name += static_cast<char>(code);
      symbol.remove_prefix(3);
    } else {
      name += symbol.front() == '$' ? '.' : symbol.front();
      symbol.remove_prefix(1);
    }
  }
  if (name.find('.') == std::string::npos) return std::nullopt;
  return name;
}

std::string demangle(std::string_view symbol, int options) {
  std::string stem(without_clone_suffix(symbol));
  if (!is_mangled(stem)) return demangle_ocaml(stem).value_or(stem);
  if (stem.size() > kMaxMangledSize) return stem;
  // Rust's older names are valid C++ names too.
  if (auto name = run(rust_demangle_callback, stem, 0)) return *std::move(name);
  // Its own limit refuses every name of over 1,024 bytes.
  auto name = run(cplus_demangle_v3_callback, stem, options | DMGL_NO_RECURSE_LIMIT);
  if (!name) return stem;
  erase_abi_tags(*name);
  const bool is_thunk = stem.starts_with("_ZTh") || stem.starts_with("_ZTv") ||
                        stem.starts_with("_ZTc") || stem.starts_with("_ZGTt");
  if (is_thunk && !(options & DMGL_PARAMS)) erase_parameters(*name);
  return *std::move(name);
}

}  // namespace

std::string display_name(std::string_view symbol) { return demangle(symbol, DMGL_NO_OPTS); }

std::string full_signature(std::string_view symbol) {
  return demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP);
}

std::string_view without_clone_suffix(std::string_view symbol) {
  std::string_view stem = symbol;
  for (size_t dot = 0; (dot = symbol.rfind('.')) != std::string_view::npos && dot > 0;) {
    const std::string_view word = symbol.substr(dot + 1);
    symbol = symbol.substr(0, dot);
    if (std::ranges::find(kCloneWords, word) != kCloneWords.end()) {
      stem = symbol;
    } else if (!std::ranges::all_of(word, absl::ascii_isdigit)) {
      break;
    }
  }
  return stem;
}

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") || symbol.starts_with("_R");
}

}  // namespace unspool::symbols
