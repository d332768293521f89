#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "base/unique_fd.h"

namespace unspool {

// A name in an open folder.
struct FolderEntry {
  UniqueFd folder;  // Opened with O_PATH.
  std::string name;
  std::optional<struct stat> status;  // None if nothing has that name.
};

// The entry that `path` itself names, whether or not it is a link. On failure there is none, and
// errno says why.
std::optional<FolderEntry> find_entry(const std::string& path);

// The entry at the end of the symbolic links that start at `path`, which need not exist. A link in
// /proc counts as the end, because its text is not a path to what it stands for.
std::optional<FolderEntry> find_link_target(const std::string& path);

}  // namespace unspool
