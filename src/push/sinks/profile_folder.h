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

}  // namespace unspool::push
