#include "process/mapped_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "elf/vdso.h"
#include "process/file_closer.h"
#include "process/system.h"

namespace unspool::process {
namespace {

// Mount and inode, which tell apart two roots that are one folder with different mounts beneath.
std::pair<uint64_t, uint64_t> identity_of_root(int folder, const char* path) {
  struct statx status{};
  statx(folder, path, AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status);
  return {status.stx_mnt_id, status.stx_ino};
}

// While we hold a file open its inode is not reused. Looking through the process instead would
// contend with it for its address space's lock.
bool is_certainly(const MappedFile& file, const MapsEntry& entry) {
  return file.elf && file.identity.device == entry.device && file.identity.inode == entry.inode &&
         identity_of(file.elf->fd()) == file.identity;
}

}  // namespace

FileIdentity identity_of(int fd) {
  struct stat status{};
  if (fstat(fd, &status) != 0) return {};
  return {status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
          to_ns(status.st_ctim)};
}

MappedFiles::MappedFiles(const System& system, Log& log)
    : system_(system), log_(log), closer_(std::make_shared<FileCloser>()) {}

MappedFilePtr MappedFiles::open(Pid tid, const MapsEntry& entry, Root& root) {
  const std::pair inode(entry.device, entry.inode);
  if (generated_code_.contains(inode)) return nullptr;
  auto& reported = by_report_[{entry.device, entry.inode, entry.path}];
  if (MappedFilePtr known = reported.lock(); known && is_certainly(*known, entry)) return known;

  UniqueFd fd = system_.open_mapped_file(tid, entry);
  if (!fd || !by_identity_.contains(identity_of(fd.get()))) update_root(tid, root);
  if (!fd) fd = system_.search_for_mapped_file(tid, entry, root, log_);

  MappedFilePtr file = fd ? adopt(std::move(fd), entry.path, root) : reported.lock();
  if (!file) {
    file = std::make_shared<const MappedFile>(FileIdentity{entry.device, entry.inode}, entry.path);
  } else if (!file->elf && file->identity.changed_ns != 0) {
    constexpr size_t kMostRemembered = 16384;
    if (generated_code_.size() >= kMostRemembered) generated_code_.clear();
    if (entry.path.starts_with("/memfd:")) generated_code_.insert(inode);
    return nullptr;
  }
  reported = file;
  return file;
}

MappedFilePtr MappedFiles::open(const std::string& path) {
  return adopt(open_regular_file(path), std::filesystem::canonical(path), nullptr);
}

MappedFilePtr MappedFiles::adopt(UniqueFd fd, const std::string& path, const Root& root) {
  const FileIdentity identity = identity_of(fd.get());
  std::weak_ptr<const MappedFile>& known = by_identity_[identity];
  if (MappedFilePtr file = known.lock()) return file;
  auto file = std::make_shared<MappedFile>(identity, path);
  try {
    auto opened = std::make_unique<const elf::File>(std::move(fd), elf::Origin{path, root});
    file->elf = {opened.release(), [closer = closer_](const elf::File* ended) {
                   closer->close(std::unique_ptr<const elf::File>(ended));
                 }};
  } catch (const Error& error) {
    log_.verbose("{}", error.what());
  }
  known = file;
  return file;
}

MappedFilePtr MappedFiles::vdso() {
  if (vdso_) return vdso_;
  auto file = std::make_shared<MappedFile>(FileIdentity(), std::string(elf::kVdsoPath));
  if (const ByteSpan image = system_.vdso(); !image.empty()) {
    file->elf = elf::File::from_memory(image, file->path);
  }
  vdso_ = std::move(file);
  return vdso_;
}

void MappedFiles::update_root(Pid tid, Root& root) {
  UniqueFd folder = system_.open_root_of_thread(tid);
  if (!folder) return;
  const auto identity = identity_of_root(folder.get(), "");
  if (identity == identity_of_root(AT_FDCWD, "/")) {
    root = nullptr;
    return;
  }
  root = roots_[identity].lock();
  if (!root) roots_[identity] = root = std::make_shared<const UniqueFd>(std::move(folder));
}

void MappedFiles::forget_unused() {
  const auto is_unused = [](const auto& entry) { return entry.second.expired(); };
  absl::erase_if(by_identity_, is_unused);
  absl::erase_if(by_report_, is_unused);
  absl::erase_if(roots_, is_unused);
}

}  // namespace unspool::process
