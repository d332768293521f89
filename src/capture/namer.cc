#include "capture/namer.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "profile/naming.h"

namespace unspool::capture {
namespace {

// An open file also keeps its container's file system mounted.
constexpr uint64_t kIdleLifetime = 120 * kSecond;

bool is_deleted(const elf::File& file) {
  struct stat status{};
  return fstat(file.fd(), &status) == 0 && status.st_nlink == 0;
}

}  // namespace

Namer::Namer(const symbols::Options& options, Naming naming, Log& log)
    : naming_(naming), log_(log), symbolizer_(options, log) {}

void Namer::limit_memory(const symbols::HasRoom& has_room) { symbolizer_.limit_memory(has_room); }

void Namer::make_room() {
  if (!symbolizer_.make_room()) release_if([](const Held& /*held*/) { return true; });
}

profile::Profile Namer::name(Recording recording) {
  const uint64_t now = monotonic_ns();
  for (elf::FilePtr& file : recording.files) {
    if (!file) continue;
    // A program that has been run again was opened again, but its symbols are the same.
    Held& held = held_.try_emplace(process::identity_of(file->fd()), Held{file}).first->second;
    held.last_used = now;
    file = held.file;
  }
  const std::vector<elf::FilePtr> copies = std::move(recording.copies);
  profile::Profile named = finish_recording(std::move(recording), symbolizer_, log_, naming_);
  profile::hide_kernel_addresses(named, symbolizer_);
  for (const elf::FilePtr& copy : copies) {
    held_.erase(process::identity_of(copy->fd()));
    symbolizer_.forget(copy);
  }
  release_unused(now);
  return named;
}

// Files that have lain unused go, those that were deleted sooner, and more while memory is short.
void Namer::release_unused(uint64_t now) {
  release_if([now](const Held& held) {
    return held.last_used != now &&
           (now - held.last_used > kIdleLifetime || is_deleted(*held.file));
  });
  if (!symbolizer_.is_short_of_memory()) return;
  release_if([now](const Held& held) { return held.last_used != now; });
  make_room();
}

void Namer::release_if(const std::function<bool(const Held&)>& is_unwanted) {
  absl::erase_if(held_, [&](const auto& entry) {
    if (!is_unwanted(entry.second)) return false;
    symbolizer_.forget(entry.second.file);
    return true;
  });
}

}  // namespace unspool::capture
