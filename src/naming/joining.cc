#include "naming/joining.h"

#include <algorithm>

#include "naming/runtime_code.h"
#include "profile/builder.h"
#include "stacks/overwritten_files.h"

namespace unspool::naming {
namespace {

// A file may have been written over while the part waited, and would now give wrong names.
void forget_overwritten_files(stacks::Recording& part, Log& log) {
  const auto end = static_cast<uint64_t>(part.profile.start_epoch_ns + part.profile.duration_ns);
  for (elf::FilePtr& file : part.files) {
    if (!file || std::ranges::count(part.copies, file) > 0 || !stacks::was_overwritten(*file, end))
      continue;
    log.warn("{} was overwritten after it ran, so its frames have no names", file->path());
    file = nullptr;
  }
}

}  // namespace

stacks::Recording join_recordings(std::vector<stacks::Recording> parts, Log& log) {
  profile::Builder builder;
  stacks::Recording joined;
  for (stacks::Recording& part : parts) {
    name_runtime_code(part);
    forget_overwritten_files(part, log);
    builder.merge(part.profile, [&](const profile::Sample& sample) {
      return &part == &parts.back() || !part.profile.events[sample.event].is_snapshot();
    });
    for (profile::ObjectId id = 0; id < part.files.size(); ++id) {
      const profile::ObjectId joined_id = builder.intern(part.profile.objects[id]);
      joined.files.resize(builder.profile().objects.size());
      // A later part has no file for one that has been overwritten, but an earlier one has a copy.
      if (part.files[id]) joined.files[joined_id] = part.files[id];
    }
    std::ranges::move(part.copies, std::back_inserter(joined.copies));
    joined.counter_events = part.counter_events;
    part = {};
  }
  joined.profile = std::move(builder.profile());
  return joined;
}

}  // namespace unspool::naming
