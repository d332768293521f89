#include "process/maps.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace unspool::process {
namespace {

// Consumes a number, and the separator after it unless the line ends there.
bool take_number(std::string_view& line, int base, char separator, uint64_t& number) {
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number, base);
  line.remove_prefix(static_cast<size_t>(end - line.data()));
  if (error != std::errc() || !(line.empty() || line.starts_with(separator))) return false;
  line.remove_prefix(std::min<size_t>(1, line.size()));
  return true;
}

// 55d0c0a00000-55d0c0a21000 r-xp 00002000 fe:00 1234       /usr/bin/name
std::optional<MapsEntry> parse_line(std::string_view line) {
  constexpr size_t kPermissions = 5;
  MapsEntry entry;
  if (!take_number(line, 16, '-', entry.start.value) ||
      !take_number(line, 16, ' ', entry.end.value) || line.size() < kPermissions) {
    return std::nullopt;
  }
  entry.executable = line[2] == 'x';
  line.remove_prefix(kPermissions);
  uint64_t major = 0;
  uint64_t minor = 0;
  if (!take_number(line, 16, ' ', entry.offset.value) || !take_number(line, 16, ':', major) ||
      !take_number(line, 16, ' ', minor) || !take_number(line, 10, ' ', entry.inode) ||
      entry.end <= entry.start) {
    return std::nullopt;
  }
  entry.device = makedev(major, minor);
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  entry.path = without_deleted_mark(line);
  return entry;
}

}  // namespace

bool MapsEntry::has_file() const {
  return inode != 0 && path.starts_with('/') && path != "/dev/zero" && path != "/anon_hugepage" &&
         !path.starts_with("/SYSV");
}

std::vector<MapsEntry> parse_maps(std::string_view text) {
  std::vector<MapsEntry> entries;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    if (auto entry = parse_line(text.substr(0, end))) entries.push_back(std::move(*entry));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return entries;
}

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.remove_suffix(kMark.size());
  return path;
}

}  // namespace unspool::process
