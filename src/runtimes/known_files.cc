#include "runtimes/known_files.h"

#include <algorithm>

#include "base/error.h"
#include "bpf/hash.h"
#include "runtimes/warnings.h"

namespace unspool::runtimes {
namespace {

// Records carry this, so it must be the same in every run that reads them.
uint32_t fingerprint_of(const elf::File& file) {
  uint64_t hash = abi::mix(0, file.size());
  for (const char digit : file.build_id()) hash = abi::mix(hash, static_cast<uint8_t>(digit));
  return static_cast<uint32_t>(hash);
}

}  // namespace

abi::runtime Build::for_kernel(const Layout& layout) const {
  // One file may hold two runtimes, and their identities must differ.
  abi::runtime told{.build = fingerprint + listed->kind,
                    .kind = listed->kind,
                    .uses_bias = layout.holds_addresses};
  std::ranges::copy(layout.words, std::begin(told.layout));
  return told;
}

std::span<const BuildPtr> KnownFiles::runtimes_in(const process::MappedFile& file,
                                                  bool walks_in_kernel) {
  constexpr size_t kMostFiles = 16384;
  if (!file.elf) return {};
  if (builds_.size() >= kMostFiles) {
    const auto is_unused = [](const BuildPtr& build) { return build.use_count() == 1; };
    absl::erase_if(builds_,
                   [&](const auto& entry) { return std::ranges::all_of(entry.second, is_unused); });
  }
  const auto [entry, is_new] = builds_.try_emplace(file.identity);
  if (!is_new) return entry->second;

  for (const ListedRuntime& listed : runtimes_) {
    if (listed.recogniser.in_file == nullptr) continue;
    try {
      std::unique_ptr<Runtime> runtime = listed.recogniser.in_file(*file.elf);
      if (!runtime) continue;
      if (listed.lists_frames() && !walks_in_kernel) {
        warn_of_native_frames(log_, file, "interpreted ones need the BPF back end");
        continue;
      }
      entry->second.push_back(std::make_shared<const Build>(
          Build{&listed, std::move(runtime), fingerprint_of(*file.elf)}));
    } catch (const Error& error) {
      warn_of_native_frames(log_, file, error.what());
      if (listed.has_frames()) unknown_.insert(file.identity);
    }
  }
  return entry->second;
}

bool KnownFiles::has_unknown_runtime(std::span<const process::MappedFilePtr> files) const {
  return !unknown_.empty() && std::ranges::any_of(files, [&](const auto& file) {
    return unknown_.contains(file->identity);
  });
}

}  // namespace unspool::runtimes
