#include "probes/sites/function_names.h"

#include <algorithm>

#include "symbols/demangle.h"

namespace unspool::probes {
namespace {

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

// Removes C++'s and Rust's <...> and Go's [...] from a name, but keeps the <T as Trait> that a Rust
// name may begin with.
std::string without_type_arguments(std::string_view name) {
  std::string result;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (depth == 0 && result.ends_with("operator")) return result.append(name.substr(at));
    if ((c == '<' && at > 0) || c == '[') {
      if (depth++ == 0 && result.ends_with("::")) result.resize(result.size() - 2);
    } else if (depth == 0) {
      result += c;
    } else if ((c == '>' && name[at - 1] != '-') || c == ']') {
      --depth;
    }
  }
  return result;
}

}  // namespace

FunctionMatcher::FunctionMatcher(const Probe& probe)
    : pattern_(probe), wanted_(without_spaces(probe.name)) {
  std::string_view name = probe.name;
  if (name.ends_with(" const")) name.remove_suffix(6);
  has_parameters_ = !probe.is_regex && name.ends_with(')') && !name.ends_with("operator()");
  if (!is_exact() || symbols::is_mangled(name) || name.find("operator") != std::string_view::npos)
    return;
  const std::string bare =
      without_type_arguments(has_parameters_ ? name.substr(0, name.rfind('(')) : name);
  stem_ = bare.substr(bare.rfind(':') + 1);
  // The stem is looked for in mangled symbols, so it is dropped for names that mangling spells
  // differently: destructors, closures, std::string's constructor.
  if (stem_.find_first_of("~{<> ") != std::string::npos || name.starts_with("std::")) stem_.clear();
}

FunctionMatcher::Fit FunctionMatcher::fit(std::string_view symbol) const {
  if (symbol == pattern_.text()) return Fit::full;
  const bool mangled = symbols::is_mangled(symbol);
  if (is_exact()) {
    // Demangling every symbol of a large program takes seconds, so most are ruled out first.
    const bool may_differ =
        mangled || symbol.find('[') != std::string_view::npos || symbol.starts_with("caml");
    if (mangled ? symbol.find(stem_) == std::string_view::npos
                : !may_differ && !symbol.starts_with(pattern_.text()))
      return Fit::none;
  } else if (!mangled || symbols::is_mangled(pattern_.text())) {
    if (pattern_.matches(symbol)) return Fit::full;
  }

  std::string name =
      has_parameters_ ? symbols::full_signature(symbol) : symbols::display_name(symbol);
  if (!is_exact()) return pattern_.matches(name) ? Fit::full : Fit::none;
  if (name.ends_with(".abi0")) name.resize(name.size() - 5);
  if (name.ends_with(" const") && !wanted_.ends_with("const")) name.resize(name.size() - 6);
  Fit best = Fit::none;
  for (const std::string& form :
       {without_spaces(name), without_spaces(without_type_arguments(name))}) {
    if (form == wanted_) return Fit::full;
    if (form.ends_with("::" + wanted_)) best = Fit::unqualified;
  }
  return best;
}

}  // namespace unspool::probes
