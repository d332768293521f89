#include "naming/runtime_code.h"

#include <absl/container/flat_hash_map.h>

#include <string>
#include <tuple>
#include <utility>

namespace unspool::naming {

void name_runtime_code(stacks::Recording& recording) {
  profile::Profile& profile = recording.profile;
  absl::flat_hash_map<std::tuple<std::string, std::string, uint32_t>, profile::FunctionId> ids;
  for (const auto& [id, code] : std::exchange(recording.codes, {})) {
    profile::Location& location = profile.locations[id];
    std::vector<runtimes::SourcePosition> functions = code->functions_at(location.address);
    // Bare addresses would spread one unnamed function over many frames.
    if (functions.empty()) functions.push_back({"[unknown]"});
    for (const auto& [name, file, start_line, line] : functions) {
      const auto [entry, is_new] =
          ids.try_emplace({name, file, start_line}, profile.functions.size());
      if (is_new)
        profile.functions.push_back({.name = name, .file = file, .start_line = start_line});
      location.lines.push_back({entry->second, line});
    }
    if (!code->has_addresses()) location.address = 0;
  }
}

}  // namespace unspool::naming
