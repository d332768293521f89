#include "stacks/code_locations.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

namespace unspool::stacks {

void CodeLocations::name(profile::Profile& profile) const {
  absl::flat_hash_map<std::tuple<std::string, std::string, uint32_t>, profile::FunctionId> ids;
  for (const auto& [id, code] : codes_) {
    profile::Location& location = profile.locations[id];
    // Bare addresses would spread one unnamed function over many frames.
    const auto [name, file, start_line, line] =
        code->place_of(location.address).value_or(runtimes::SourcePosition{"[unknown]"});
    const auto [entry, is_new] =
        ids.try_emplace({name, file, start_line}, profile.functions.size());
    if (is_new) profile.functions.push_back({.name = name, .file = file, .start_line = start_line});
    location.lines = {{entry->second, line}};
    if (location.kind == profile::FrameKind::interpreted) location.address = 0;
  }
}

}  // namespace unspool::stacks
