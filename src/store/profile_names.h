#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// In the agent's folder, each pprof file is named for the moment at which it starts.
namespace unspool::store {

// Returns a name like "20260301T142500.125Z.pb.gz".
std::string profile_name(uint64_t epoch_ms);
// Returns the time that profile_name() was given, or nothing if it did not make this name.
std::optional<uint64_t> profile_start(const std::string& name);

// The pprof files in `folder` that may hold samples from between those times since the epoch,
// oldest first. Those that a sink did not name are all included.
std::vector<std::string> profiles_between(const std::string& folder, int64_t from_ns,
                                          int64_t to_ns);

}  // namespace unspool::store
