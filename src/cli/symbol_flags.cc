#include "cli/symbol_flags.h"

namespace unspool::cli {

void add_symbol_flags(Syntax& syntax, symbols::Options& options) {
  add_debug_dir_flag(syntax, options);
  syntax.option("--vmlinux", "FILE", "Give kernel frames their file, line and inlines from FILE",
                store(options.vmlinux));
}

void add_debug_dir_flag(Syntax& syntax, symbols::Options& options) {
  syntax.repeated("--debug-dir", "DIR", "Also look for debug files in DIR",
                  append(options.debug_dirs));
}

}  // namespace unspool::cli
