#pragma once

#include <initializer_list>
#include <string_view>

#include "cli/command.h"
#include "profile/selection.h"

namespace unspool::cli {

// --focus, --ignore, --hide, --own-code and --thread.
void add_selection_flags(Syntax& syntax, profile::Selection& selection);

// --from and --to.
void add_time_range_flags(Syntax& syntax, profile::Selection& selection);

// -n; zero becomes SIZE_MAX.
void add_rows_flag(Syntax& syntax, std::string help, size_t& rows);

// From "2.5" or "2.5%".
double parse_percent(std::string_view text);

// The index of `text` among `choices`. Throws if it is none of them.
size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices);

}  // namespace unspool::cli
