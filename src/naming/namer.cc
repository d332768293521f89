#include "naming/namer.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "naming/locations.h"
#include "naming/runtime_code.h"
#include "naming/tracing_machinery.h"

namespace unspool::naming {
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

void Namer::make_room() {
  if (!symbolizer_.make_room()) release_if([](const Held& /*held*/) { return true; });
}

profile::Profile Namer::name(stacks::Recording recording, const Hooks& hooks) {
  name_runtime_code(recording);
  const size_t recorded = recording.profile.samples.size();
  if (hooks.edit) hooks.edit(recording.profile);
  if (recording.profile.samples.size() < recorded) drop_unsampled(recording);

  const uint64_t now = monotonic_ns();
  for (elf::FilePtr& file : recording.files) {
    if (!file) continue;
    // A program that has been run again was opened again, but its symbols are the same.
    Held& held = held_.try_emplace(process::identity_of(file->fd()), Held{file}).first->second;
    held.last_used = now;
    file = held.file;
  }
  name_machine_code(recording);
  log_.progress("");
  drop_tracing_machinery(recording.profile, recording.counter_events);
  if (hooks.inspect) hooks.inspect(recording.profile, recording.files);
  if (naming_ != Naming::for_display) hide_kernel_addresses(recording.profile, symbolizer_);
  for (const elf::FilePtr& copy : recording.copies) {
    held_.erase(process::identity_of(copy->fd()));
    symbolizer_.forget(copy);
  }
  release_unused(now);
  return std::move(recording.profile);
}

void Namer::name_stored(profile::Profile& profile) { name_later(profile, symbolizer_, log_); }

void Namer::name_machine_code(stacks::Recording& recording) {
  profile::Profile& profile = recording.profile;
  if (naming_ == Naming::later) return defer_names(profile, recording.files, symbolizer_, log_);
  const auto is_left = [&](const profile::Location& location) {
    if (naming_ != Naming::by_server || location.object == profile::kNoObject) return false;
    const profile::Object& object = profile.objects[location.object];
    return !object.build_id.empty() && !object.path.starts_with('[');
  };
  name_locations(profile, recording.files, symbolizer_, log_, is_left);
}

// Releases the files that have long been unused. A deleted file goes as soon as one recording has
// not used it, and while memory is short so does any other.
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

}  // namespace unspool::naming
