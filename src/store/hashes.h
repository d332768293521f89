#pragma once

#include <string>
#include <string_view>

#include "elf/file.h"

namespace unspool::store {

// The first 16 bytes of the SHA-256, in lowercase hex.
std::string short_hash(std::string_view data);

// OpenTelemetry's "htlhash", of a file's head, tail and length.
std::string file_hash(const elf::File& file);

// A UUID that is the same whenever `seed` is.
std::string uuid_from(std::string_view seed);

}  // namespace unspool::store
