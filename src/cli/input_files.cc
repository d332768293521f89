#include "cli/input_files.h"

#include <algorithm>

#include "base/error.h"
#include "cli/selection_flags.h"
#include "cli/symbol_flags.h"
#include "formats/read.h"
#include "profile/builder.h"
#include "profile/naming.h"

namespace unspool::cli {

using profile::Profile;

void InputFiles::declare(Syntax& syntax) {
  add_selection_flags(syntax, selection_);
  add_time_range_flags(syntax, selection_);
  add_symbol_flags(syntax, symbol_options_);
}

Profile InputFiles::read(std::span<const std::string> paths, Log& log) {
  symbols::Symbolizer symbolizer(symbol_options_, log);
  Profile profile = paths.size() == 1 ? formats::read_profile(paths[0], log) : merge(paths, log);
  profile::name_later(profile, symbolizer, log);
  if (profile.title.empty()) profile.title = paths[0];
  return select(std::move(profile), selection_);
}

Profile InputFiles::merge(std::span<const std::string> paths, Log& log) {
  profile::Builder builder;
  size_t merged = 0;
  for (const std::string& path : paths) {
    Profile profile;
    try {
      profile = formats::read_profile(path, log);
    } catch (const Error& error) {
      log.warn("{}; leaving it out", error.what());
      left_some_out_ = true;
      continue;
    }
    try {
      if (profile.title.empty()) profile.title = path;
      builder.merge(profile);
      ++merged;
    } catch (const Error& error) {
      throw error.within(path);
    }
  }
  if (merged == 0) throw Error(ErrorKind::bad_input, "none of the files could be read");
  if (merged > 1) builder.profile().title += fmt::format(" and {} more", merged - 1);
  return std::move(builder.profile());
}

}  // namespace unspool::cli
