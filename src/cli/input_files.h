#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "cli/command.h"
#include "cli/period.h"
#include "profile/selection.h"
#include "symbols/symbolizer.h"

namespace unspool::naming {
class Namer;
}

namespace unspool::cli {

// Reads profiles for a command, as its flags for naming and selecting ask.
class InputFiles {
 public:
  void declare(Syntax& syntax);

  // The files merged, named and selected. Of several, one that can't be read is left out with a
  // warning. A folder stands for its pprof files, and "@SINCE..UNTIL" after a path is its own
  // range.
  profile::Profile read(std::span<const std::string> paths, Log& log);

  // The same, but each file is given to `use` by itself.
  using Use = std::function<void(profile::Profile)>;
  void read_each(std::span<const std::string> paths, Log& log, const Use& use);

  bool left_some_out() const { return left_some_out_; }

  // For a command that may take a target instead.
  const profile::Selection& selection() const { return selection_; }
  const symbols::Options& symbol_options() const { return symbol_options_; }

 private:
  struct File {
    std::string path;
    Period period;

    profile::Profile read(naming::Namer& namer, Log& log) const;
  };

  std::vector<File> find(std::span<const std::string> paths) const;
  // Errors from `use` end the reading, and name the file.
  void for_each_readable(std::span<const File> files, naming::Namer& namer, Log& log,
                         const Use& use);
  profile::Profile merge(std::span<const File> files, naming::Namer& namer, Log& log);

  Period period_;
  profile::Selection selection_;
  symbols::Options symbol_options_;
  bool left_some_out_ = false;
};

}  // namespace unspool::cli
