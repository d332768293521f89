#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "unspool/profile.h"

namespace unspool::formats::pprof {

// What pprof has no field for, kept in its comments.
struct Notes {
  std::string title;
  std::vector<profile::Event> events;
  profile::Quality quality;
  // By mapping id and path, since other tools renumber mappings. Only where the path misleads.
  std::map<std::pair<uint64_t, std::string>, profile::FrameKind> kinds;

  std::vector<std::string> to_comments() const;

  // Ignores a comment that it does not know, as from another tool or a later version.
  void read_comment(std::string_view comment);
};

// The kind of a mapping's frames, unless a note says otherwise.
profile::FrameKind kind_of_mapping(std::string_view path);

// Locations without an object get their kind from an empty mapping of this name.
std::string_view stand_in_mapping(profile::FrameKind kind);

}  // namespace unspool::formats::pprof
