#include "base/folders.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "base/link_target.h"
#include "base/output_file.h"

namespace unspool {

namespace fs = std::filesystem;

void make_folder(const fs::path& path) {
  const fs::path folder = path.has_filename() ? path : path.parent_path();
  std::error_code parents;
  if (folder.has_parent_path()) fs::create_directories(folder.parent_path(), parents);
  // mkdir() does not follow a link, and the link may be to a folder that is not there yet.
  const std::optional<FolderEntry> entry = find_link_target(folder.has_filename() ? folder : "/.");
  if (entry && (entry->status || mkdirat(entry->folder.get(), entry->name.c_str(), 0750) == 0 ||
                errno == EEXIST)) {
    if (faccessat(AT_FDCWD, (folder / ".").c_str(), W_OK, AT_EACCESS) == 0) return;
  }
  if (!entry && parents) errno = parents.value();
  const Error error = cannot_write("to " + path.string());
  if (error.kind() == ErrorKind::permission && is_acting_as_user()) throw Error(error);
  throw error.with_remedy("name a folder that you may write to");
}

UniqueFd claim_folder(const fs::path& path) {
  make_folder(path);
  UniqueFd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw Error::from_errno("can't open {}", path.string());
  if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(ErrorKind::usage, "another agent is using {}", path.string())
        .with_remedy("give each its own folder");
  }
  // The folder and its parent may be new, and a file is only as safe as the names that lead to it.
  for (const char* parent : {"..", "../.."}) sync_folder(folder.get(), parent);
  // What OutputFile leaves if it is killed just before it renames.
  std::error_code ignored;
  for (const std::string& name : names_in(path)) {
    if (name.starts_with(".unspool-")) fs::remove(path / name, ignored);
  }
  return folder;
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void write_file(const fs::path& path, std::string_view content) {
  OutputFile file = OutputFile::replacing(path);
  file.write(content);
  file.commit_durably();
}

}  // namespace unspool
