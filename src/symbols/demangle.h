#pragma once

#include <string>
#include <string_view>

namespace unspool::symbols {

// A symbol's name as profiles show it: C++, Rust and OCaml demangled, and without parameters,
// return type, ABI tag, hash or clone suffix. One that can't be demangled is returned as it is.
std::string display_name(std::string_view symbol);

// The same with the parameters of a C++ function, to tell overloads apart.
std::string full_signature(std::string_view symbol);

// "f" for "f.cold" and "f.isra.0.cold": the function that the compiler made this part or copy of.
std::string_view without_clone_suffix(std::string_view symbol);

// Whether `symbol` is spelled as C++ or Rust mangle names.
bool is_mangled(std::string_view symbol);

}  // namespace unspool::symbols
