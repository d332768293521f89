#pragma once

#include "cli/command.h"
#include "code/options.h"
#include "symbols/symbolizer.h"

namespace unspool::cli {

// Adds --debug-dir and --vmlinux, which fill in `options`.
void add_symbol_flags(Syntax& syntax, symbols::Options& options);

// Adds --debug-dir alone, for a command that names no kernel frames.
void add_debug_dir_flag(Syntax& syntax, symbols::Options& options);

// Adds --source-dir and --source-map.
void add_source_flags(Syntax& syntax, code::SourceOptions& options);

}  // namespace unspool::cli
