#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/log.h"
#include "base/units.h"
#include "formats/source.h"
#include "unspool/profile.h"

namespace unspool::formats {

// What a file may hold. docs/formats.md states these.
constexpr uint64_t kMostFileBytes = 2 * kGiB;  // After unpacking.
constexpr size_t kMostSamples = 50'000'000;
constexpr size_t kMostTableEntries = 10'000'000;
constexpr size_t kMostSampleTypes = 256;
constexpr size_t kMostFramesInStack = 100'000;
constexpr size_t kMostFramesInAllStacks = 200'000'000;  // Distinct stacks, with inlined calls.

// `source` itself, unless that is gzipped.
Source unpacked(Source source);

// Reads pprof, folded text or the text of `perf script`. The first event is the one that the file
// says to show.
profile::Profile parse_unpacked(Source source, Log& log);

// The same from memory, gzipped or not.
profile::Profile parse_profile(std::string_view bytes, Log& log);

// Whether text that starts like this is from `perf script`.
bool is_perf_script(std::string_view start);

// Each takes unpacked data, and throws an Error that says where it is damaged.
profile::Profile parse_pprof(std::string_view bytes, Log& log);
profile::Profile parse_folded(Source text, Log& log);
profile::Profile parse_perf_script(Source text, Log& log);

// Interns a stack that came from a file, within the limits above.
class StackBudget {
 public:
  profile::StackId intern(profile::Profile& profile, std::span<const profile::LocationId> stack);

 private:
  size_t frames_ = 0;
};

}  // namespace unspool::formats
