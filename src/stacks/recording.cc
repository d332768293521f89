#include "stacks/recording.h"

#include "profile/subset.h"

namespace unspool::stacks {

void drop_unsampled(Recording& recording) {
  profile::Subset subset = profile::subset_of(recording.profile, recording.profile.samples);
  std::vector<elf::FilePtr> files;
  files.reserve(subset.original_objects.size());
  for (const profile::ObjectId id : subset.original_objects) files.push_back(recording.files[id]);
  recording.profile = std::move(subset.profile);
  recording.files = std::move(files);
}

}  // namespace unspool::stacks
