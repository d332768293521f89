#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/unique_fd.h"

namespace unspool {

class Error;
class Log;

// Opens a regular file for reading. A FIFO or device is refused without being opened.
UniqueFd open_regular_file(const std::string& path);

// The same, with `path` and every link in it resolved as if the folder `root` were "/".
UniqueFd open_regular_file_in_root(int root, const std::string& path);

// The same, given a descriptor opened with O_PATH, or none and errno.
UniqueFd reopen_if_regular(const UniqueFd& handle, const std::string& path);

// Everything in a file or pipe. Throws if there is more than `limit` bytes.
std::string read_file(const std::string& path, uint64_t limit);

// For /proc and /sys, where a missing or forbidden file is an ordinary answer.
std::optional<std::string> try_read_file(const std::string& path);
std::optional<int64_t> try_read_number(const std::string& path);

// Fills `out` from `offset`; false if the file ends first or can't be read.
bool read_exactly(int fd, uint64_t offset, std::span<uint8_t> out);

void write_all(int fd, std::string_view data, std::string_view name_for_errors);

// A file with no name, in $TMPDIR or /var/tmp.
UniqueFd make_temporary_file();

// Leads to the very file that is open as `fd`, wherever its own path leads by now.
std::string descriptor_path(int fd);

// For a file that we can do without: a lack of descriptors must not pass for its absence.
void warn_if_out_of_descriptors(const Error& error, Log& log);

// The text after the last slash.
std::string_view base_name(std::string_view path);

}  // namespace unspool
