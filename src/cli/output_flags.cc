#include "cli/output_flags.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/user.h"
#include "cli/symbol_flags.h"
#include "code/outputs.h"
#include "formats/format.h"

namespace unspool::cli {

void OutputFlags::declare(Syntax& syntax) {
  syntax.repeated("-o,--output", "FILE",
                  fmt::format("Write this file; its name picks the format: {}",
                              fmt::join(code::output_suffixes(), " ")),
                  [this](const std::string& path) {
                    if (std::ranges::count(paths_, path) == 0) paths_.push_back(path);
                  });
  syntax.option("--show", "EVENT", "The event to show where only one fits (default: the first)",
                store(shown_));
  syntax.option("--group-by", "LIST", "Add root frames for any of cpu,pid,thread,label:KEY",
                [this](const std::string& list) { groups_ = profile::parse_groups(list); });
  syntax.option("--binary", "NAME",
                "The program that a profile for a compiler is of (default: the busiest)",
                store(code_.program));
  syntax.flag("--embed-source", "Put the hottest functions' source and instructions in the page",
              code_.embeds_source);
  add_source_flags(syntax, code_.sources);
}

void OutputFlags::open(const SymbolOptions& symbols, const std::vector<std::string>& defaults) {
  code_.debug_folders = symbols.debug_dirs;
  if (paths_.empty()) paths_ = defaults;
  for (const std::string& path : paths_) code::suffix_for(path);
  const std::optional<User> owner = invoking_user();
  for (const std::string& path : paths_) files_.emplace_back(path, owner);
}

void OutputFlags::open_numbered(uint64_t number) {
  files_.clear();
  for (std::string path : paths_) {
    if (!is_standard_output(path)) {
      path.insert(path.size() - code::suffix_for(path).size(), fmt::format("-{}", number));
    }
    files_.emplace_back(path, invoking_user());
  }
}

bool OutputFlags::writes_standard_output() const {
  return std::ranges::any_of(paths_, is_standard_output);
}

profile::EventId OutputFlags::shown(std::span<const profile::Event> events) const {
  return formats::find_event(events, shown_);
}

void OutputFlags::write(const profile::Profile& profile, Log& log) {
  if (files_.empty()) return;
  if (groups_.empty()) return write_grouped(profile, log);
  write_grouped(profile::grouped(profile, groups_), log);
}

void OutputFlags::write_grouped(const profile::Profile& profile, Log& log) {
  const profile::EventId event = shown(profile.events);
  std::vector<std::string> written;
  std::optional<Error> failure;
  for (OutputFile& file : std::exchange(files_, {})) {
    try {
      code::write_output(file.path(), profile, event, code_, log,
                         [&file](std::string_view piece) { file.write(piece); });
      file.commit();
      if (file.path() != "-") written.push_back(file.path());
    } catch (const Error& error) {
      if (failure) log.warn("{}", failure->what());
      failure = error;
    }
  }
  if (!written.empty()) log.notice("wrote {}", absl::StrJoin(written, ", "));
  if (failure) throw Error(*failure);
}

}  // namespace unspool::cli
