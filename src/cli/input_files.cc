#include "cli/input_files.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "cli/selection_flags.h"
#include "cli/symbol_flags.h"
#include "import/read.h"
#include "naming/namer.h"
#include "profile/merger.h"
#include "store/profile_names.h"

namespace unspool::cli {

using profile::Profile;

void InputFiles::declare(Syntax& syntax) {
  add_selection_flags(syntax, selection_);
  add_time_range_flags(syntax, selection_);
  syntax.option("--since", "WHEN", "Keep samples since 10m ago, or since 2026-03-01T14:30",
                [this](const std::string& text) { period_.since = parse_moment(text); });
  syntax.option("--until", "WHEN", "Keep samples until then",
                [this](const std::string& text) { period_.until = parse_moment(text); });
  add_symbol_flags(syntax, symbol_options_);
}

Profile InputFiles::File::read(naming::Namer& namer, Log& log) const {
  return period.cut(import::read_profile(path, namer.symbolizer(), log));
}

std::vector<InputFiles::File> InputFiles::find(std::span<const std::string> paths) const {
  period_.check();
  std::vector<File> files;
  std::error_code ignored;
  for (const std::string& path : paths) {
    File file{path, period_};
    const size_t at = path.rfind('@');
    if (at != path.npos && !std::filesystem::exists(path, ignored) &&
        std::filesystem::exists(path.substr(0, at), ignored)) {
      file = {path.substr(0, at), Period::parse(path.substr(at + 1))};
    }
    // With some of its options, perf makes a folder of its file.
    if (import::is_perf_data_file(file.path + "/data")) file.path += "/data";
    if (!std::filesystem::is_directory(file.path, ignored)) {
      files.push_back(file);
      continue;
    }
    const auto found = store::profiles_between(file.path, file.period.since, file.period.until);
    if (found.empty()) {
      throw Error(ErrorKind::not_found, "{} has no .pb.gz files{} that can be read", file.path,
                  file.period.is_all_time() ? "" : " of that time");
    }
    for (const std::string& each : found) files.push_back({each, file.period});
  }
  return files;
}

Profile InputFiles::read(std::span<const std::string> paths, Log& log) {
  naming::Namer namer(symbol_options_, naming::Naming::now, log);
  const std::vector<File> files = find(paths);
  Profile profile = files.size() == 1 ? files[0].read(namer, log) : merge(files, namer, log);
  namer.name_stored(profile);
  if (profile.title.empty()) profile.title = paths[0];
  return select(std::move(profile), selection_);
}

void InputFiles::read_each(std::span<const std::string> paths, Log& log, const Use& use) {
  naming::Namer namer(symbol_options_, naming::Naming::now, log);
  for_each_readable(find(paths), namer, log, [&](Profile profile) {
    namer.name_stored(profile);
    use(select(std::move(profile), selection_));
  });
}

void InputFiles::for_each_readable(std::span<const File> files, naming::Namer& namer, Log& log,
                                   const Use& use) {
  bool has_read_any = false;
  for (const File& file : files) {
    Profile profile;
    try {
      profile = file.read(namer, log);
    } catch (const Error& error) {
      if (files.size() == 1) throw;
      log.warn("{}; leaving it out", error.what());
      left_some_out_ = true;
      continue;
    }
    has_read_any = true;
    if (profile.title.empty()) profile.title = file.path;
    try {
      use(std::move(profile));
    } catch (const Error& error) {
      throw error.within(file.path);
    }
  }
  if (!has_read_any) throw Error(ErrorKind::bad_input, "none of the files could be read");
}

Profile InputFiles::merge(std::span<const File> files, naming::Namer& namer, Log& log) {
  profile::Merger merger;
  size_t merged = 0;
  for_each_readable(files, namer, log, [&](const Profile& profile) {
    merger.add(profile);
    ++merged;
  });
  Profile profile = std::move(merger).finish();
  if (merged > 1) profile.title += fmt::format(" and {} more", merged - 1);
  return profile;
}

}  // namespace unspool::cli
