#include "naming/joining.h"

#include <algorithm>

#include "naming/runtime_code.h"
#include "profile/builder.h"

namespace unspool::naming {

stacks::Recording join_recordings(std::vector<stacks::Recording> parts) {
  profile::Builder builder;
  stacks::Recording joined;
  for (stacks::Recording& part : parts) {
    name_runtime_code(part);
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
