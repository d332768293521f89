#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace unspool::process {

// A mapping as the kernel reports it, in /proc/PID/maps or an MMAP2 record.
struct MapsEntry {
  RuntimeAddress start;
  RuntimeAddress end;
  FileOffset offset;
  uint64_t device = 0;
  uint64_t inode = 0;
  bool executable = false;
  std::string path;                    // Without " (deleted)".
  std::optional<uint32_t> generation;  // The inode's, which only records tell.

  // Shared anonymous memory and huge pages have an inode and a path, but no file.
  bool has_file() const;
};

// Lines that don't parse are passed over.
std::vector<MapsEntry> parse_maps(std::string_view text);

std::string_view without_deleted_mark(std::string_view path);

}  // namespace unspool::process
