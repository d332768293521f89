#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <string>
#include <tuple>

#include "base/log.h"
#include "elf/file.h"
#include "process/maps.h"
#include "process/procfs.h"

namespace unspool::process {

class FileCloser;
class System;

// Equal only for the same bytes: an inode that is rewritten or reused has another change time.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  uint64_t changed_ns = 0;

  bool operator==(const FileIdentity&) const = default;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const FileIdentity& id) {  // NOLINT(*-identifier-naming)
    return Hash::combine(std::move(hash), id.device, id.inode, id.size, id.changed_ns);
  }
};

FileIdentity identity_of(int fd);

// A file that some process runs code from. One object serves however many processes map it.
struct MappedFile : std::enable_shared_from_this<MappedFile> {
  MappedFile(FileIdentity id, std::string name) : identity(id), path(std::move(name)) {}

  FileIdentity identity;
  std::string path;
  elf::FilePtr elf;  // Null if it could not be opened.
};

using MappedFilePtr = std::shared_ptr<const MappedFile>;
using Root = std::shared_ptr<const UniqueFd>;  // A root folder; null for our own.

// Opens the very files that processes have mapped, wherever their paths now lead. It keeps none
// alive, so a deleted file is released with the last process that ran it.
class MappedFiles {
 public:
  MappedFiles(const System& system, Log& log);

  // Null if the file is not ELF, like a JIT's memfd. `root` is the process's last known root.
  MappedFilePtr open(Pid tid, const MapsEntry& entry, Root& root);
  // A file of our own, ahead of any process that maps it.
  MappedFilePtr open(const std::string& path);

  // Every 64-bit process has the same one as we do.
  MappedFilePtr vdso();

  // Leaves `root` as it is if the thread has gone.
  void update_root(Pid tid, Root& root);

  void forget_unused();

 private:
  MappedFilePtr adopt(UniqueFd fd, const std::string& path, const Root& root);

  const System& system_;
  Log& log_;
  std::shared_ptr<FileCloser> closer_;  // Shared with the files, which may outlive us.
  absl::flat_hash_map<FileIdentity, std::weak_ptr<const MappedFile>> by_identity_;
  // As the kernel reported them, for when the process has gone before we could look.
  absl::flat_hash_map<std::tuple<uint64_t, uint64_t, std::string>, std::weak_ptr<const MappedFile>>
      by_report_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, std::weak_ptr<const UniqueFd>> roots_;
  // The memfds that are not ELF, by device and inode. A JIT grows its mappings of one so fast that
  // many can't be opened in time, and those must not pass for files that are unreadable.
  absl::flat_hash_set<std::pair<uint64_t, uint64_t>> generated_code_;
  MappedFilePtr vdso_;
};

}  // namespace unspool::process
