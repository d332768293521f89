#pragma once

#include <optional>

#include "base/error.h"
#include "formats/format.h"
#include "formats/pprof.h"
#include "formats/read.h"
#include "formats/report.h"
#include "profile/builder.h"
#include "profile/ranking.h"
#include "profile/selection.h"

namespace unspool::formats {

// Returns what `parse` accepts, having checked that it can be merged and survives pprof.
template <class Parse>
std::optional<profile::Profile> check_parser(const Parse& parse, std::string_view bytes) {
  Log log;
  profile::Profile profile;
  try {
    profile = parse(bytes, log);
    profile::Builder twice;
    twice.merge(profile);
    twice.merge(profile);
  } catch (const Error&) {
    return std::nullopt;
  }
  std::string pprof;
  write_pprof(profile, 0, append_to(pprof));
  if (total_value(parse_profile(pprof, log), 0) != total_value(profile, 0)) __builtin_trap();
  return profile;
}

// It can also be written in every format. That takes far longer than parsing.
template <class Parse>
void check_reader(const Parse& parse, std::string_view bytes) {
  constexpr int64_t kMostPerfettoPackets = 1000;
  const std::optional<profile::Profile> parsed = check_parser(parse, bytes);
  if (!parsed) return;
  const profile::Profile& profile = *parsed;
  for (const Format& format : all_formats()) {
    if (format.suffix == ".pftrace" && total_value(profile, 0) > kMostPerfettoPackets) continue;
    format.write(profile, 0, [](std::string_view) {});
  }
  report_heading(profile, 0);
  frame_table(profile, {});
  call_tree_text(profile, {.width = 40});
  select(profile, {.hides_system_code = true});
}

}  // namespace unspool::formats
