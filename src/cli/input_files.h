#pragma once

#include <span>
#include <string>

#include "base/log.h"
#include "cli/command.h"
#include "profile/selection.h"
#include "symbols/symbolizer.h"

namespace unspool::cli {

// Reads profiles for a command, as its flags for naming and selecting ask.
class InputFiles {
 public:
  void declare(Syntax& syntax);

  // The files merged, named and selected. Of several, one that can't be read is left out with a
  // warning.
  profile::Profile read(std::span<const std::string> paths, Log& log);

  bool left_some_out() const { return left_some_out_; }

  // For a command that may take a target instead.
  const profile::Selection& selection() const { return selection_; }
  const symbols::Options& symbol_options() const { return symbol_options_; }

 private:
  profile::Profile merge(std::span<const std::string> paths, Log& log);

  profile::Selection selection_;
  symbols::Options symbol_options_;
  bool left_some_out_ = false;
};

}  // namespace unspool::cli
