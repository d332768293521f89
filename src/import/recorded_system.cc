#include "import/recorded_system.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "elf/vdso.h"

namespace unspool::import {

RecordedSystem::RecordedSystem(const PerfHeader& header, elf::DebugFiles& debug_files)
    : header_(header), debug_files_(debug_files) {
  if (const auto id = header.build_ids.find(elf::kVdsoPath); id != header.build_ids.end()) {
    const elf::FilePtr file = debug_files.find_code(id->first, id->second);
    if (file) vdso_ = file->read(FileOffset(0), file->size());
  } else if (header.is_from_this_kernel()) {
    vdso_.assign(elf::own_vdso().begin(), elf::own_vdso().end());
  }
}

void RecordedSystem::identify(process::MapsEntry& entry, std::string build_id) {
  // perf says "//anon" for memory with no file. A memfd holds a JIT's code, and is gone.
  if (!entry.path.starts_with('/') || entry.path.starts_with("//") ||
      entry.path.starts_with("/memfd:")) {
    entry.inode = 0;
    return;
  }
  const auto listed = header_.build_ids.find(entry.path);
  if (build_id.empty() && listed != header_.build_ids.end()) build_id = listed->second;
  const auto [number, is_new] =
      numbers_.try_emplace({entry.path, build_id, entry.inode}, files_.size() + 1);
  if (is_new) {
    files_.push_back(
        {entry.path, build_id,
         build_id.empty() ? find_by_inode(entry) : debug_files_.find_code(entry.path, build_id)});
  }
  entry.device = 0;
  entry.inode = number->second;
}

// perf gives the build IDs of only those files that had a sample of their own, and in a pipe of
// none.
elf::FilePtr RecordedSystem::find_by_inode(const process::MapsEntry& entry) const {
  elf::FilePtr file;
  try {
    file = elf::File::open(entry.path);
  } catch (const Error&) {
    return nullptr;
  }
  struct stat status{};
  fstat(file->fd(), &status);
  // A file that is built again often gets the inode of the one that it replaces.
  uint64_t generation = 0;
  const bool is_reused = entry.generation.value_or(0) != 0 &&
                         ioctl(file->fd(), FS_IOC_GETVERSION, &generation) == 0 &&
                         static_cast<uint32_t>(generation) != entry.generation;
  const bool is_same = header_.is_from_this_host() && !is_reused &&
                       (entry.inode == 0 || entry.inode == status.st_ino) &&
                       to_ns(status.st_mtim) <= header_.written_at_ns;
  return is_same ? file : nullptr;
}

std::string RecordedSystem::explain_absence(const std::string& path) const {
  const auto file = std::ranges::find_if(
      files_, [&](const File& each) { return each.path == path && !each.found; });
  if (file == files_.end() || file->build_id.empty()) {
    return "it is gone or has changed, and perf gave no build ID; record with --buildid-all";
  }
  return fmt::format("no file with build ID {} was found; try --debug-dir or DEBUGINFOD_URLS",
                     printable(file->build_id));
}

// perf does not record who ran a process. So, as in perf, a JIT's map may belong to root, to us or
// to whoever recorded.
std::optional<process::Credentials> RecordedSystem::credentials_of(Pid pid) const {
  if (!header_.is_from_this_host()) return std::nullopt;
  struct stat map{};
  const bool is_trusted = lstat(fmt::format("/tmp/perf-{}.map", pid).c_str(), &map) == 0 &&
                          (map.st_uid == 0 || map.st_uid == geteuid());
  return process::Credentials{.user = is_trusted ? map.st_uid : header_.owner, .own_pid = pid};
}

UniqueFd RecordedSystem::open_root_of_process(Pid /*pid*/) const {
  return UniqueFd(open("/", O_PATH | O_DIRECTORY | O_CLOEXEC));
}

UniqueFd RecordedSystem::open_mapped_file(Pid /*tid*/, const process::MapsEntry& entry) const {
  const elf::FilePtr& file = files_.at(entry.inode - 1).found;
  return file ? UniqueFd(fcntl(file->fd(), F_DUPFD_CLOEXEC, 0)) : UniqueFd();
}

}  // namespace unspool::import
