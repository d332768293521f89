#pragma once

#include <span>
#include <string_view>

#include "cli/command.h"

namespace unspool::cli {

// Gives each `key = value` line to the option `--key`. Its errors start with the line's number.
void apply_config(std::string_view text, std::span<const Syntax::Option> options);

// Adds --config, for the options that `syntax` has by now. The command line overrides the file, or
// adds to it where an option can be repeated.
void add_config_flag(Syntax& syntax);

// The option that has the long name `--key`; null if there is none.
Syntax::Option* find_option(Syntax& syntax, std::string_view key);

}  // namespace unspool::cli
