#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/log.h"
#include "base/output_file.h"
#include "cli/command.h"
#include "code/options.h"
#include "profile/grouping.h"
#include "unspool/options.h"
#include "unspool/profile.h"

namespace unspool::cli {

// -o, the flags that say what goes into its files, and those files.
class OutputFlags {
 public:
  void declare(Syntax& syntax);

  // Before work starts: checks the names and opens every file, or `defaults` if there was no -o.
  void open(const SymbolOptions& symbols, const std::vector<std::string>& defaults = {});

  // For a flight recorder's second dump and later ones: opens the files again, as "NAME-2.html".
  void open_numbered(uint64_t number);

  // The event that --show names, or the first. Throws if there is none, so call it early too.
  profile::EventId shown(std::span<const profile::Event> events) const;

  std::span<const profile::Group> groups() const { return groups_; }

  // Complete after open().
  const code::Options& code_options() const { return code_; }

  // After open(), these include the defaults.
  const std::vector<std::string>& paths() const { return paths_; }

  // Whether any output is "-", or leads to our standard output by another name.
  bool writes_standard_output() const;

  // Writes every file, and names them in a notice. If some fail, the rest are still written before
  // it throws.
  void write(const profile::Profile& profile, Log& log);
  // The same for a profile that has its groups' frames already.
  void write_grouped(const profile::Profile& profile, Log& log);

 private:
  std::vector<std::string> paths_;
  std::string shown_;
  std::vector<profile::Group> groups_;
  code::Options code_;
  std::vector<OutputFile> files_;
};

}  // namespace unspool::cli
