#include "base/link_target.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <array>
#include <cerrno>
#include <climits>

#include "base/file.h"

namespace unspool {
namespace {

constexpr int kMostLinks = 40;  // The kernel's own limit.

std::nullopt_t fail(int number) {
  errno = number;
  return std::nullopt;
}

// `handle` receives the entry itself, so that a link can be read without a second lookup.
std::optional<FolderEntry> find_entry_from(int start, const std::string& path, UniqueFd& handle) {
  FolderEntry entry{.name = std::string(base_name(path))};
  const std::string folder = path.substr(0, path.size() - entry.name.size()) + ".";
  entry.folder.reset(openat(start, folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!entry.folder) return std::nullopt;
  if (entry.name.empty()) return fail(EISDIR);
  handle.reset(openat(entry.folder.get(), entry.name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
  if (handle ? fstat(handle.get(), &entry.status.emplace()) != 0 : errno != ENOENT) {
    return std::nullopt;
  }
  return entry;
}

bool is_in_proc(const FolderEntry& entry) {
  struct statfs system{};
  return fstatfs(entry.folder.get(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

// In a folder like /tmp, anyone can plant a link under the name that we are about to write. This
// is the rule of fs.protected_symlinks, which the kernel can't apply to links that we read.
bool may_follow(const UniqueFd& folder, uid_t link_owner) {
  struct stat status{};
  if (fstat(folder.get(), &status) != 0) return false;
  const bool is_shared = (status.st_mode & S_ISVTX) && (status.st_mode & S_IWOTH);
  return !is_shared || link_owner == geteuid() || link_owner == status.st_uid;
}

}  // namespace

std::optional<FolderEntry> find_entry(const std::string& path) {
  UniqueFd handle;
  return find_entry_from(AT_FDCWD, path, handle);
}

std::optional<FolderEntry> find_link_target(const std::string& path) {
  UniqueFd handle;
  std::optional<FolderEntry> entry = find_entry_from(AT_FDCWD, path, handle);
  for (int links = 0; links <= kMostLinks; ++links) {
    if (!entry || !entry->status || !S_ISLNK(entry->status->st_mode) || is_in_proc(*entry)) {
      return entry;
    }
    if (!may_follow(entry->folder, entry->status->st_uid)) return fail(EACCES);
    std::array<char, PATH_MAX + 1> text{};
    if (readlinkat(handle.get(), "", text.data(), PATH_MAX) < 0) return std::nullopt;
    entry = find_entry_from(entry->folder.get(), text.data(), handle);
  }
  return fail(ELOOP);
}

}  // namespace unspool
