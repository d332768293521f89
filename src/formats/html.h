#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "formats/byte_sink.h"
#include "profile/comparison.h"

namespace unspool::formats {

// The viewer with the profile inside it: one file that needs no network.
void write_html(const profile::Profile& profile, profile::EventId shown, const ByteSink& sink);
// `listings` is a JSON array of the code of some functions.
void write_html_with_code(const profile::Profile& profile, profile::EventId shown,
                          std::string_view listings, const ByteSink& sink);
void write_comparison_html(const profile::Comparison& comparison, const ByteSink& sink);

// The viewer alone, which asks its server for the profile.
void write_served_page(const ByteSink& sink);

// How many entries of each table a viewer already has.
struct ViewerCursor {
  size_t functions = 0;
  size_t locations = 0;
  size_t stacks = 0;
  size_t threads = 0;
  size_t contexts = 0;
  size_t samples = 0;
};

enum class ViewerMode : uint8_t { file, comparison, served, live, ended };

struct ViewerUpdate {
  ViewerMode mode = ViewerMode::file;
  profile::EventId shown = 0;
  uint64_t generation = 0;  // Changes when a live profile's tables do more than grow.
  ViewerCursor from;
  // The samples past this many are a snapshot, which the next update replaces.
  size_t lasting_samples = SIZE_MAX;
  const profile::Comparison* comparison = nullptr;  // Whose profile it is, in that mode.
  std::string_view listings;
};

// The tables past the cursor, gzipped. web/src/wire.ts reads this, and describes it.
std::string encode_for_viewer(const profile::Profile& profile, const ViewerUpdate& update);

}  // namespace unspool::formats
