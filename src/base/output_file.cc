#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <random>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

namespace unspool {

constexpr size_t kBufferSize = 64 * kKiB;

OutputFile::OutputFile(std::string path, const std::optional<User>& owner)
    : path_(std::move(path)), name_(base_name(path_)) {
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (path_ == "-" || path_ == "/dev/stdout") {
    file_.reset(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(status.st_mode)) {
    const ActAsUser acting(owner);
    file_.reset(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    create_temporary();
  }
  if (!file_ || name_.empty()) {
    throw Error::from_number(file_ ? EISDIR : errno, fmt::format("can't write {}", path_))
        .with_remedy("name a file in a folder that exists and that you may write to");
  }
  if (owner && folder_ && fchown(file_.get(), owner->uid, owner->gid) != 0) {
    return;  // Some file systems have no owners to set; the file is still worth having.
  }
}

void OutputFile::create_temporary() {
  const std::string folder = path_.substr(0, path_.size() - name_.size()) + ".";
  folder_.reset(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder_) return;
  temporary_name_ = fmt::format(".unspool-{:08x}", std::random_device()());
  // A file with no name leaves nothing behind even if we are killed.
  file_.reset(openat(folder_.get(), ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (file_) return;
  file_.reset(openat(folder_.get(), temporary_name_.c_str(),
                     O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  has_temporary_name_ = static_cast<bool>(file_);
}

OutputFile::~OutputFile() {
  if (folder_ && has_temporary_name_) unlinkat(folder_.get(), temporary_name_.c_str(), 0);
}

void OutputFile::write(std::string_view data) {
  if (buffer_.size() + data.size() > kBufferSize) flush();
  if (data.size() > kBufferSize) {
    write_all(file_.get(), data, path_);
  } else {
    buffer_ += data;
  }
}

void OutputFile::flush() {
  write_all(file_.get(), buffer_, path_);
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  if (!folder_) return;
  if (!has_temporary_name_) {
    const std::string link = fmt::format("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, link.c_str(), folder_.get(), temporary_name_.c_str(), AT_SYMLINK_FOLLOW)) {
      throw Error::from_errno("can't write {}", path_);
    }
    has_temporary_name_ = true;
  }
  if (renameat(folder_.get(), temporary_name_.c_str(), folder_.get(), name_.c_str()) != 0) {
    throw Error::from_errno("can't write {}", path_);
  }
  has_temporary_name_ = false;
}

}  // namespace unspool
