#include "agent/namer.h"

#include <malloc.h>
#include <sys/stat.h>

#include "base/clock.h"

namespace unspool::agent {
namespace {

// An open file also keeps its container's file system mounted.
constexpr uint64_t kIdleLifetime = 120 * kSecond;

symbols::Options within(const MemoryBudget& budget, symbols::Options options) {
  options.is_short_of_memory = [&budget] { return budget.is_tight(); };
  return options;
}

bool is_deleted(const elf::File& file) {
  struct stat status{};
  return fstat(file.fd(), &status) == 0 && status.st_nlink == 0;
}

}  // namespace

Namer::Namer(symbols::Options options, capture::Naming naming, const MemoryBudget& budget, Log& log)
    : naming_(naming),
      budget_(budget),
      log_(log),
      symbolizer_(within(budget, std::move(options)), log) {}

profile::Profile Namer::name(capture::Recording recording) {
  last_named_ = monotonic_ns();
  for (elf::FilePtr& file : recording.files) {
    if (!file) continue;
    // A program that has been run again was opened again, but its symbols are the same.
    Held& held = held_.try_emplace(process::identity_of(file->fd()), Held{file}).first->second;
    held.last_used = last_named_;
    file = held.file;
  }
  return capture::finish_recording(std::move(recording), symbolizer_, log_, naming_);
}

void Namer::release() {
  release_if([&](const Held& held) {
    return held.last_used != last_named_ &&
           (last_named_ - held.last_used > kIdleLifetime || is_deleted(*held.file));
  });
  if (budget_.is_tight())
    release_if([&](const Held& held) { return held.last_used != last_named_; });
  if (budget_.is_tight()) release_all();
}

void Namer::release_all() {
  release_if([](const Held& /*held*/) { return true; });
}

void Namer::release_if(const std::function<bool(const Held&)>& is_unwanted) {
  absl::erase_if(held_, [&](const auto& entry) {
    if (!is_unwanted(entry.second)) return false;
    symbolizer_.forget(entry.second.file);
    return true;
  });
  malloc_trim(0);
}

}  // namespace unspool::agent
