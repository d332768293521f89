#pragma once

#include "base/error.h"
#include "formats/format.h"
#include "formats/pprof.h"
#include "formats/read.h"
#include "formats/report.h"
#include "profile/builder.h"
#include "profile/ranking.h"
#include "profile/selection.h"

namespace unspool::formats {

// Whatever `parse` accepts can be merged and written in every format, and survives pprof.
template <class Parse>
void check_reader(const Parse& parse, std::string_view bytes) {
  constexpr int64_t kMostPerfettoPackets = 1000;
  Log log;
  profile::Profile profile;
  try {
    profile = parse(bytes, log);
    profile::Builder twice;
    twice.merge(profile);
    twice.merge(profile);
  } catch (const Error&) {
    return;
  }
  for (const Format& format : all_formats()) {
    if (format.suffix == ".pftrace" && total_value(profile, 0) > kMostPerfettoPackets) continue;
    format.write(profile, 0, [](std::string_view) {});
  }
  report_heading(profile, 0);
  frame_table(profile, {});
  call_tree_text(profile, {.width = 40});
  select(profile, {.hides_system_code = true});

  std::string pprof;
  write_pprof(profile, 0, append_to(pprof));
  if (total_value(parse_profile(pprof, log), 0) != total_value(profile, 0)) __builtin_trap();
}

}  // namespace unspool::formats
