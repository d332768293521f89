#include "process/file_handle.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <array>

#include "base/error.h"
#include "base/file.h"

namespace unspool::process {
namespace {

// As the kernel's file systems encode them for NFS, and so can never change.
struct Handle {
  uint32_t bytes;
  int32_t type;
  std::array<uint32_t, 3> words;
};

std::optional<Handle> handle_for(std::string_view file_system, uint64_t inode,
                                 uint32_t generation) {
  const auto low = static_cast<uint32_t>(inode);
  const auto high = static_cast<uint32_t>(inode >> 32);
  if (file_system == "xfs") return Handle{12, 0x81, {low, high, generation}};
  if (file_system == "ext4" || file_system == "f2fs") return Handle{8, 1, {low, generation}};
  return std::nullopt;
}

UniqueFd open_in(const std::string& mount_point, Handle handle, const MapsEntry& entry) {
  const UniqueFd mount(open(mount_point.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  // Another file system may have been mounted over it.
  if (!mount || fstat(mount.get(), &status) != 0 || status.st_dev != entry.device) return {};
  const UniqueFd file(
      open_by_handle_at(mount.get(), reinterpret_cast<file_handle*>(&handle), O_PATH | O_CLOEXEC));
  try {
    return reopen_if_regular(file, entry.path);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

UniqueFd open_by_inode(const MapsEntry& entry) {
  if (!entry.generation || major(entry.device) == 0) return {};
  const std::string device = fmt::format("{}:{}", major(entry.device), minor(entry.device));
  const std::string mounts = try_read_file("/proc/self/mountinfo").value_or("");
  // ID PARENT DEVICE ROOT MOUNT-POINT OPTION... - TYPE SOURCE OPTIONS
  for (const auto line : absl::StrSplit(mounts, '\n')) {
    const std::vector<std::string> fields = absl::StrSplit(line, ' ');
    if (fields.size() < 10 || fields[2] != device) continue;
    const auto handle = handle_for(fields[fields.size() - 3], entry.inode, *entry.generation);
    std::string mount_point;
    if (!handle || !absl::CUnescape(fields[4], &mount_point)) continue;
    if (UniqueFd file = open_in(mount_point, *handle, entry)) return file;
  }
  return {};
}

}  // namespace unspool::process
