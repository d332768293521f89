#pragma once

#include <cstdint>
#include <map>
#include <optional>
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
  std::optional<profile::Extent> extent;
  uint64_t capture_id = 0;
  profile::Heap heap;
  profile::Calls calls;
  // Function::home_file, where there is one, by key_of(). Other tools renumber functions.
  std::map<std::string, std::string> homes;
  // The labels that belong to contexts rather than to threads. Each key as it is in the file leads
  // to the key in the context; they differ where a thread has a label of the same key.
  std::map<std::string, std::string, std::less<>> context_keys;
  // By mapping id and path, since other tools renumber mappings. Only where the path misleads.
  std::map<std::pair<uint64_t, std::string>, profile::FrameKind> kinds;

  static std::string key_of(const profile::Function& function);

  // The first version of the format had no note for the extent, but its titles tell.
  profile::Extent extent_or_implied() const;

  std::vector<std::string> to_comments() const;

  // Ignores a comment that it does not know, as from another tool or a later version.
  void read_comment(std::string_view comment);
};

// The kind of a mapping's frames, unless a note says otherwise.
profile::FrameKind kind_of_mapping(std::string_view path);

// Locations without an object get their kind from an empty mapping of this name.
std::string_view stand_in_mapping(profile::FrameKind kind);

}  // namespace unspool::formats::pprof
