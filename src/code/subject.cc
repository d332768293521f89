#include "code/subject.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "profile/ranking.h"
#include "profile/source_files.h"

namespace unspool::code {

using namespace profile;

Position::Position(const Function& of, uint32_t at)
    : function(printable(of.name)),
      file(normal_path(of.file)),
      home(home_of(of)),
      start_line(of.start_line),
      line(at) {}

Occasion::Occasion(const Profile& profile)
    : start_epoch_ns(std::max<int64_t>(0, profile.start_epoch_ns)),
      end_epoch_ns(start_epoch_ns + std::max<int64_t>(0, profile.duration_ns)) {
  std::set<uint32_t> distinct;
  for (const Thread& thread : profile.threads) distinct.insert(thread.pid);
  pids.assign(distinct.begin(), distinct.end());
}

FunctionIndex::FunctionIndex(const Profile& profile)
    : profile_(profile),
      frames_(profile, Granularity::function),
      occasion_(profile),
      samples_(profile.locations.size()),
      pids_(profile.locations.size()) {
  std::vector<std::pair<uint64_t, uint32_t>> of_stack(profile.stacks.size());  // A count and a pid.
  for (const Sample& sample : profile.samples) {
    of_stack[sample.stack] = {of_stack[sample.stack].first + 1, profile.threads[sample.thread].pid};
  }
  for (StackId stack = 0; stack < of_stack.size(); ++stack) {
    const auto [count, pid] = of_stack[stack];
    if (count == 0) continue;
    for (const LocationId at : profile.stacks[stack]) {
      samples_[at] += count;
      pids_[at] = pid;
    }
  }
}

FunctionKey FunctionIndex::key_of(FrameId frame) const {
  return {frames_[frame].name, frames_[frame].file, frames_[frame].object};
}

Subject FunctionIndex::subject(const FunctionKey& key) const {
  // Calls that are inlined more deeply count for the last of these.
  constexpr size_t kMostPositions = 64;
  std::vector<bool> is_wanted(frames_.size());
  for (FrameId id = 0; id < frames_.size(); ++id) {
    const ShownFunction& frame = frames_[id];
    is_wanted[id] = frame.name == key.name && frame.file == key.file &&
                    frame.kind != FrameKind::marker && (!key.object || frame.object == key.object);
  }
  Subject subject{key, occasion_};
  for (LocationId id = 0; id < profile_.locations.size(); ++id) {
    const std::span<const FrameId> frames = frames_.of_location(id);
    const auto own = std::ranges::find_if(frames, [&](FrameId at) { return is_wanted[at]; });
    if (own == frames.end() || samples_[id] == 0) continue;
    const Location& location = profile_.locations[id];
    Subject::Spot spot{id, location.kind, location.object, location.address, own != frames.begin()};
    spot.samples = samples_[id];
    spot.pid = pids_[id];
    if (location.lines.empty()) spot.positions.emplace_back(Function{.name = key.name}, 0);
    for (size_t line = location.lines.size() - (own - frames.begin());
         line-- > 0 && spot.positions.size() < kMostPositions;) {
      const Line& at = location.lines[line];
      spot.positions.emplace_back(profile_.functions[at.function], at.line);
    }
    subject.spots.push_back(std::move(spot));
    if (location.object == kNoObject) continue;
    subject.objects.try_emplace(location.object, profile_.objects[location.object]);
  }
  return subject;
}

std::vector<Visit> visits_of(const Subject& subject, const Profile& profile,
                             std::span<const WeightedStack> stacks) {
  std::vector<std::optional<uint32_t>> spot_at(profile.locations.size());
  for (uint32_t index = 0; index < subject.spots.size(); ++index) {
    spot_at[subject.spots[index].location] = index;
  }
  std::vector<Visit> visits;
  for (const WeightedStack& stack : stacks) {
    Visit visit{.value = stack.value};
    for (const LocationId at : profile.stacks[stack.stack]) {
      if (const std::optional<uint32_t> spot = spot_at[at]) visit.spots.push_back(*spot);
    }
    if (visit.spots.empty()) continue;
    visit.charged = spot_at[charged_location(profile, stack.stack)];
    visits.push_back(std::move(visit));
  }
  return visits;
}

}  // namespace unspool::code
