#include "base/output_file.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "base/file.h"
#include "base/link_target.h"
#include "base/units.h"

namespace unspool {
namespace {

constexpr size_t kBufferSize = 64 * kKiB;

bool is_same_file(const struct stat& one, const struct stat& other) {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// N, if `entry` is /proc/self/fd/N, which is where /dev/stderr and /dev/fd/N lead.
std::optional<int> own_descriptor(const FolderEntry& entry) {
  int fd = 0;
  struct stat folder{};
  if (!absl::SimpleAtoi(entry.name, &fd) || fstat(entry.folder.get(), &folder) != 0) {
    return std::nullopt;
  }
  for (const char* path : {"/proc/self/fd", "/proc/thread-self/fd"}) {
    if (struct stat own{}; stat(path, &own) == 0 && is_same_file(folder, own)) return fd;
  }
  return std::nullopt;
}

// A copy shares the descriptor's position, where opening its link would start at the beginning.
// Our own descriptors all close on exec, which tells them from those that the user gave us.
UniqueFd copy_inherited(int fd) {
  if (fcntl(fd, F_GETFD) != 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    errno = EBADF;
    return {};
  }
  return UniqueFd(fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

// Whether rename() would put another file in this one's place.
bool can_replace(const FolderEntry& entry, uid_t file_owner) {
  const int folder = entry.folder.get();
  struct stat status{};
  if (fstat(folder, &status) != 0 || faccessat(folder, ".", W_OK, AT_EACCESS) != 0) return false;
  const uid_t self = geteuid();
  if ((status.st_mode & S_ISVTX) && self != 0 && self != file_owner && self != status.st_uid) {
    return false;
  }
  // Containers are often given one file as a mount of its own.
  struct statx details{};
  statx(folder, entry.name.c_str(), AT_SYMLINK_NOFOLLOW, 0, &details);
  return (details.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0;
}

}  // namespace

OutputFile::OutputFile(std::string path, std::optional<User> owner)
    : path_(std::move(path)), owner_(std::move(owner)) {
  const ActAsUser acting(owner_);
  if (!open_named()) throw cannot_write(path_);
}

OutputFile OutputFile::replacing(std::string path) {
  OutputFile file;
  file.path_ = std::move(path);
  std::optional<FolderEntry> entry = find_entry(file.path_);
  if (!entry || !file.create_temporary(std::move(entry->folder), entry->name)) {
    throw cannot_write(file.path_);
  }
  return file;
}

bool OutputFile::open_named() {
  if (path_ == "-" || path_ == "/dev/stdout") {
    file_.reset(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    return static_cast<bool>(file_);
  }
  std::optional<FolderEntry> entry = find_link_target(path_);
  if (!entry) return false;
  if (const std::optional<int> fd = own_descriptor(*entry)) {
    file_ = copy_inherited(*fd);
    return static_cast<bool>(file_);
  }
  if (!entry->status) return create_temporary(std::move(entry->folder), entry->name);

  const int folder = entry->folder.get();
  struct stat status = *entry->status;
  if (S_ISREG(status.st_mode) && can_replace(*entry, status.st_uid)) {
    // The right to a folder is enough to replace a file in it, but sudo must not cost anyone a file
    // that the user could not have overwritten.
    if (owner_ && faccessat(folder, entry->name.c_str(), W_OK, AT_EACCESS) != 0) return false;
    if (!create_temporary(std::move(entry->folder), entry->name)) return false;
    // A private file stays private. Some file systems have no modes to set.
    if (status.st_uid == geteuid()) fchmod(file_.get(), status.st_mode & ACCESSPERMS);
    return true;
  }
  const int links = S_ISLNK(status.st_mode) ? 0 : O_NOFOLLOW;
  file_.reset(openat(folder, entry->name.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | links));
  if (!file_ || fstat(file_.get(), &status) != 0) return false;
  has_old_content_ = S_ISREG(status.st_mode);
  return true;
}

bool OutputFile::create_temporary(UniqueFd folder, std::string name) {
  folder_ = std::move(folder);
  name_ = std::move(name);
  temporary_name_ = fmt::format(".unspool-{:08x}", std::random_device()());
  // A file with no name leaves nothing behind even if we are killed.
  file_.reset(openat(folder_.get(), ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (file_) return true;
  file_.reset(openat(folder_.get(), temporary_name_.c_str(),
                     O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  has_temporary_name_ = static_cast<bool>(file_);
  return has_temporary_name_;
}

OutputFile::~OutputFile() {
  if (!folder_ || !has_temporary_name_) return;
  try {
    const ActAsUser acting(owner_);
    unlinkat(folder_.get(), temporary_name_.c_str(), 0);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only a stray file is left.
  }
}

void OutputFile::write(std::string_view data) {
  if (buffer_.size() + data.size() > kBufferSize) flush();
  if (data.size() > kBufferSize) {
    write_out(data);
  } else {
    buffer_ += data;
  }
}

void OutputFile::flush() {
  write_out(buffer_);
  buffer_.clear();
}

void OutputFile::write_out(std::string_view data) {
  if (std::exchange(has_old_content_, false) && ftruncate(file_.get(), 0) != 0) {
    throw Error::from_errno("can't write {}", path_);
  }
  write_all(file_.get(), data, path_);
}

void OutputFile::commit() {
  flush();
  if (!folder_) return;
  const ActAsUser acting(owner_);
  if (!has_temporary_name_) {
    const std::string link = descriptor_path(file_.get());
    if (linkat(AT_FDCWD, link.c_str(), folder_.get(), temporary_name_.c_str(), AT_SYMLINK_FOLLOW)) {
      throw cannot_write(path_);
    }
    has_temporary_name_ = true;
  }
  if (renameat(folder_.get(), temporary_name_.c_str(), folder_.get(), name_.c_str()) != 0) {
    throw cannot_write(path_);
  }
  has_temporary_name_ = false;
}

void OutputFile::commit_durably() {
  flush();
  if (fsync(file_.get()) != 0) throw Error::from_errno("can't write {}", path_);
  commit();
  sync_folder(folder_.get(), ".");
}

void sync_folder(int base, const char* path) {
  // Opened again, since `base` may be open only as a path. Some file systems can't sync a folder.
  const UniqueFd folder(openat(base, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

bool is_standard_output(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") return true;
  struct stat named{};
  struct stat own{};
  // Nothing reads data back from a terminal or /dev/null, so sharing one of those does not count.
  return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &own) == 0 &&
         is_same_file(named, own) && !S_ISCHR(own.st_mode);
}

Error cannot_write(std::string_view path) {
  const Error error = Error::from_errno("can't write {}", path);
  if (error.kind() == ErrorKind::permission && is_acting_as_user()) {
    return error.with_remedy(
        "under sudo, outputs are made with your own rights: name one that you may write to, or "
        "run 'sudo env -u SUDO_UID unspool ...' to work as root");
  }
  if (error.error_number() == EBADF) {
    return error.with_remedy("open that descriptor for writing; sudo closes all above 2");
  }
  return error.with_remedy("name a file in a folder that exists and that you may write to");
}

}  // namespace unspool
