#include "process/mapped_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "process/file_closer.h"
#include "process/file_handle.h"

namespace unspool::process {
namespace {

// Mount and inode, which tell apart two roots that are one folder with different mounts beneath.
std::pair<uint64_t, uint64_t> identity_of_root(int folder, const char* path) {
  struct statx status{};
  statx(folder, path, AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status);
  return {status.stx_mnt_id, status.stx_ino};
}

// Through the kernel's own link to the file, which outlives its name. The mapping may have been
// replaced since it was reported. Devices are not compared, as overlayfs and btrfs report others
// than stat does; overlayfs may report another inode too, and then the link's path must match.
UniqueFd open_by_link(const std::string& link, const MapsEntry& entry) {
  std::error_code error;
  const std::string target = std::filesystem::read_symlink(link, error);
  if (error) return {};
  try {
    UniqueFd file = open_regular_file(link);
    if (identity_of(file.get()).inode == entry.inode) return file;
    if (identity_of(file.get()).device != entry.device && target == entry.path) return file;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there are other ways to try.
  }
  return {};
}

UniqueFd open_by_path(const MapsEntry& entry, const Root& root, Log& log) {
  try {
    UniqueFd file =
        root ? open_regular_file_in_root(root->get(), entry.path) : open_regular_file(entry.path);
    if (identity_of(file.get()).inode == entry.inode) return file;
    log.verbose("{} is no longer the file that was mapped", entry.path);
  } catch (const Error& error) {
    warn_if_out_of_descriptors(error, log);
    log.verbose("{}", error.what());
  }
  return {};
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

MappedFiles::MappedFiles(Log& log) : log_(log), closer_(std::make_shared<FileCloser>()) {}

MappedFilePtr MappedFiles::open(Pid tid, const MapsEntry& entry, Root& root) {
  auto& reported = by_report_[{entry.device, entry.inode, entry.path}];
  if (MappedFilePtr known = reported.lock(); known && is_certainly(*known, entry)) return known;

  const std::string range = fmt::format("map_files/{:x}-{:x}", entry.start.value, entry.end.value);
  UniqueFd fd = open_by_link(proc_path(tid, range), entry);
  if (!fd || !by_identity_.contains(identity_of(fd.get()))) update_root(tid, root);
  if (!fd) fd = open_by_path(entry, root, log_);
  if (!fd) fd = open_by_link(proc_path(tid, "exe"), entry);
  if (!fd) fd = open_by_inode(entry);

  MappedFilePtr file = fd ? adopt(std::move(fd), entry.path, root) : reported.lock();
  if (!file) {
    file = std::make_shared<const MappedFile>(FileIdentity{entry.device, entry.inode}, entry.path);
  } else if (!file->elf && file->identity.changed_ns != 0) {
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
  auto file = std::make_shared<MappedFile>(FileIdentity(), "[vdso]");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it.
  if (const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR))) {
    const size_t size = header->e_shoff + (size_t{header->e_shnum} * header->e_shentsize);
    file->elf = elf::File::from_memory({reinterpret_cast<const uint8_t*>(header), size}, "[vdso]");
  }
  vdso_ = std::move(file);
  return vdso_;
}

void MappedFiles::update_root(Pid tid, Root& root) {
  UniqueFd folder(::open(proc_path(tid, "root").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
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
