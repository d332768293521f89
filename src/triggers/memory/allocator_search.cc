#include "triggers/memory/allocator_search.h"

#include <linux/magic.h>
#include <sys/statfs.h>

#include <array>

#include "base/error.h"
#include "target/search_area.h"

namespace unspool::triggers {
namespace {

// Any process may load one of these libraries later, so they are probed in advance. A probe in a
// file that no process has mapped slows nothing.
constexpr auto kInstalledAllocators =
    std::to_array<std::string_view>({"libc.so", "libjemalloc", "libmimalloc", "libtcmalloc"});

}  // namespace

AllocatorSearch::AllocatorSearch(const stacks::Options& options, bool follows_blocks, Log& log)
    : follows_blocks_(follows_blocks), log_(log), debug_files_(options.debug_folders, log) {
  probes::Objects objects(target::search_area_of(options.target), debug_files_);
  const auto expect = [&](const std::vector<probes::Object*>& list) {
    for (probes::Object* object : list) {
      if (!is_new(*object->file())) continue;
      expected_.append(find_allocator_points(*object, follows_blocks, log));
    }
  };
  expect(objects.of_target());
  expect(objects.named_in(options.target.launch.command));
  if (objects.has_target() && expected_.always.empty()) {
    throw Error(ErrorKind::not_found, "neither the target nor its libraries have a malloc")
        .with_remedy(
            "a static program must keep its symbols; for Go, try -e uprobe:runtime.mallocgc");
  }
  expect(objects.installed(kInstalledAllocators));
}

// The kernel probes the inode beneath an overlay. Each container sees that inode on a device of its
// own, perhaps with the number of the layer in the inode's upper bits, so both are ignored here.
bool AllocatorSearch::is_new(const elf::File& file) {
  process::FileIdentity identity = process::identity_of(file.fd());
  if (struct statfs system{};
      fstatfs(file.fd(), &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC) {
    identity.device = 0;
    identity.inode &= UINT32_MAX;
  }
  return searched_.insert(identity).second;
}

void AllocatorSearch::consider(const process::Process& process) {
  for (const auto& [end, mapping] : process.space->mappings()) {
    if (!mapping.file || !mapping.file->elf || !considered_.insert(mapping.file->identity).second) {
      continue;
    }
    if (mapping.file->elf->is_64_bit() && is_new(*mapping.file->elf)) {
      waiting_.push_back(mapping.file->elf);
    }
  }
}

AllocatorPoints AllocatorSearch::search(const std::vector<elf::FilePtr>& files) {
  AllocatorPoints points;
  for (const elf::FilePtr& file : files) {
    try {
      probes::Object object(file, debug_files_);
      points.append(find_allocator_points(object, follows_blocks_, log_));
    } catch (const Error& error) {
      log_.warn("can't look for an allocator in {}: {}", file->path(), error.what());
    }
  }
  return points;
}

// The search runs on a worker, because reading a large program's symbols takes longer than the
// rings can go undrained.
AllocatorPoints AllocatorSearch::take_found() {
  constexpr std::chrono::milliseconds kUsualSearch(10);
  std::chrono::milliseconds patience(0);
  if (!searching_.valid() && !waiting_.empty()) {
    searching_ =
        std::async(std::launch::async, &AllocatorSearch::search, this, std::exchange(waiting_, {}));
    patience = kUsualSearch;
  }
  const bool is_done =
      searching_.valid() && searching_.wait_for(patience) == std::future_status::ready;
  return is_done ? searching_.get() : AllocatorPoints();
}

}  // namespace unspool::triggers
