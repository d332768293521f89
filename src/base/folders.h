#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/unique_fd.h"

namespace unspool {

// Makes the folder if it is missing, closed to other users, and checks that we can write to it.
void make_folder(const std::filesystem::path& path);

// The same for a folder that only one process may use. It is ours while the result lives.
UniqueFd claim_folder(const std::filesystem::path& path);

// In order. None if the folder can't be read.
std::vector<std::string> names_in(const std::filesystem::path& folder);

// The file appears whole or not at all, and then outlasts a power cut.
void write_file(const std::filesystem::path& path, std::string_view content);

// What a file of `size` bytes is likely to take of a disk.
constexpr uint64_t disk_bytes(uint64_t size) { return (size + 4095) / 4096 * 4096; }

}  // namespace unspool
