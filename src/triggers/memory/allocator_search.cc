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

// The kernel probes the inode beneath an overlay. Each container sees that inode on a device of its
// own, perhaps with the number of the layer in the inode's upper bits, so both are ignored here.
process::FileIdentity probed_identity(const elf::File& file) {
  process::FileIdentity identity = process::identity_of(file.fd());
  if (struct statfs system{};
      fstatfs(file.fd(), &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC) {
    identity.device = 0;
    identity.inode &= UINT32_MAX;
  }
  return identity;
}

}  // namespace

AllocatorSearch::AllocatorSearch(const stacks::Options& options, const elf::FilePtr& sampler,
                                 const MemoryEvents& events, Log& log)
    : events_(events), log_(log), debug_files_(options.debug_folders, log) {
  probes::Objects objects(target::search_area_of(options.target), debug_files_);
  bool has_go = false;
  const auto expect = [&](const std::vector<probes::Object*>& list) {
    for (probes::Object* object : list) {
      has_go |= elf::is_go(*object->file());
      const auto [result, is_new] = results_.try_emplace(probed_identity(*object->file()));
      if (!is_new) continue;
      result->second = find_allocator(*object, events, log);
      if (*result->second) expected_.push_back(*result->second);
    }
  };
  expect(objects.of_target());
  expect(objects.named_in(options.target.launch.command));
  if (objects.has_target() && expected_.empty() && !has_go) {
    throw Error(ErrorKind::not_found, "neither the target nor its libraries have a malloc")
        .with_remedy("a static program must keep its symbols");
  }
  if (sampler) {
    probes::Object object(sampler, debug_files_);
    expect({&object});
  } else {
    expect(objects.installed(kInstalledAllocators));
  }
}

std::optional<AllocatorPtr> AllocatorSearch::find(const process::MappedFile& file) {
  if (!file.elf || !file.elf->is_64_bit()) return nullptr;
  const auto [identity, is_unseen] = probed_as_.try_emplace(file.identity);
  if (is_unseen) identity->second = probed_identity(*file.elf);
  const auto [result, is_new] = results_.try_emplace(identity->second);
  if (is_new) waiting_.emplace_back(identity->second, file.elf);
  return result->second;
}

std::vector<AllocatorSearch::Result> AllocatorSearch::search(const std::vector<Queued>& files) {
  std::vector<Result> results;
  for (const auto& [identity, file] : files) {
    results.emplace_back(identity, nullptr);
    try {
      probes::Object object(file, debug_files_);
      results.back().second = find_allocator(object, events_, log_);
    } catch (const Error& error) {
      log_.warn("can't look for an allocator in {}: {}", file->path(), error.what());
    }
  }
  return results;
}

// The search runs on a worker, because reading a large program's symbols takes longer than the
// rings can go undrained.
void AllocatorSearch::start() {
  if (searching_.valid() || waiting_.empty()) return;
  searching_ =
      std::async(std::launch::async, &AllocatorSearch::search, this, std::exchange(waiting_, {}));
}

std::vector<AllocatorPtr> AllocatorSearch::take_found() {
  std::vector<AllocatorPtr> found;
  if (!searching_.valid() ||
      searching_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    return found;
  }
  for (const auto& [identity, allocator] : searching_.get()) {
    results_[identity] = allocator;
    if (allocator) found.push_back(allocator);
  }
  return found;
}

}  // namespace unspool::triggers
