#pragma once

// A folder of pprof files, each named for the moment at which it starts.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/user.h"
#include "push/delivery/sink.h"

namespace unspool::push {

// Deletes the oldest of its files to stay under `most_bytes`, and touches no others. It works with
// the rights of `owner`, if there is one.
std::unique_ptr<Sink> make_folder_sink(const std::string& folder, uint64_t most_bytes,
                                       std::optional<User> owner);

// The pprof files in `folder` that may hold samples from between those times since the epoch,
// oldest first. Those that a sink did not name are all included.
std::vector<std::string> profiles_between(const std::string& folder, int64_t from_ns,
                                          int64_t to_ns);

}  // namespace unspool::push
