#include "trace/stack_names.h"

#include <map>
#include <set>

#include "base/text.h"
#include "capture/recording.h"
#include "profile/frames.h"

namespace unspool::trace {
namespace {

using profile::FrameKind;
using profile::Location;
using profile::Profile;

constexpr size_t kMostKnown = 4096;

// A probe's stack loses the frames of the tracing machinery, but samples keep all of theirs.
enum : profile::EventId { kStackEvent, kBranchesEvent };

std::string source_of(const profile::Function& function, const profile::Line& line) {
  std::string source = printable(function.file);
  if (!source.empty() && line.line != 0) source += fmt::format(":{}", line.line);
  if (!source.empty() && line.line != 0 && line.column != 0)
    source += fmt::format(":{}", line.column);
  return source;
}

Place describe(const Profile& profile, const Location& location) {
  Place place;
  if (location.kind != FrameKind::marker && location.kind != FrameKind::interpreted) {
    place.address = location.address;
  }
  for (const profile::Line& line : location.lines) {
    const profile::Function& function = profile.functions[line.function];
    const profile::Frame frame{.name = printable(function.name),
                               .kind = location.kind,
                               .inlined = &line != &location.lines.back()};
    place.functions.push_back({frame.name, frame.label(), source_of(function, line)});
  }
  if (place.functions.empty()) {
    const std::string name = profile::address_name(profile, location);
    place.functions.push_back({name, name});
  }
  return place;
}

// A profile does not keep where symbols start.
void add_offsets(const Profile& profile, std::span<const elf::FilePtr> files,
                 symbols::Symbolizer& symbolizer, std::vector<Place>& places) {
  std::map<profile::ObjectId, std::vector<size_t>> by_object;
  for (size_t id = 0; id < places.size(); ++id) {
    const Location& location = profile.locations[id];
    if (places[id].address && location.object < files.size())
      by_object[location.object].push_back(id);
  }
  for (const auto& [object, ids] : by_object) {
    const bool in_kernel = profile.locations[ids.front()].kind == FrameKind::kernel;
    if (!in_kernel && !files[object]) continue;
    std::vector<uint64_t> at;
    for (const size_t id : ids) at.push_back(profile.locations[id].address);
    const symbols::Names names =
        in_kernel ? symbolizer.name_kernel(std::vector<RuntimeAddress>(at.begin(), at.end()))
                  : symbolizer.name(files[object], std::vector<ElfAddress>(at.begin(), at.end()));
    for (size_t i = 0; i < names.places.size(); ++i) {
      const symbols::Place& named = names.places[i];
      if (named.start && !named.frames.empty()) places[ids[i]].offset = at[i] - *named.start;
    }
  }
}

// Each recording has copies of its own of the files that might be overwritten.
void forget_copies(std::span<const elf::FilePtr> files, std::span<const capture::StackPtr> stacks,
                   symbols::Symbolizer& symbolizer) {
  std::set<elf::FilePtr> copies(files.begin(), files.end());
  copies.erase(nullptr);
  for (const capture::StackPtr& stack : stacks) {
    for (const process::MappedFilePtr& file : stack->files) copies.erase(file->elf);
  }
  for (const elf::FilePtr& copy : copies) symbolizer.forget(copy);
}

}  // namespace

void StackNames::prepare(std::span<const capture::TraceEvent> events) {
  if (known_.size() > kMostKnown) known_.clear();
  const capture::Options keep_all;
  capture::Recorder recorder({{"stack", profile::Unit::events}, {"lbr", profile::Unit::samples}},
                             keep_all, log_);
  std::vector<capture::StackPtr> added;
  for (const capture::TraceEvent& event : events) {
    for (const profile::EventId kind : {kStackEvent, kBranchesEvent}) {
      const capture::StackPtr& stack = kind == kStackEvent ? event.stack : event.branches;
      if (!stack || !known_.try_emplace(stack).second) continue;
      recorder.add_uncounted(*stack, {}, kind, 1);
      added.push_back(stack);
    }
  }
  if (added.empty()) return;

  capture::Recording recording = recorder.take(0);
  const std::vector<elf::FilePtr> files = recording.files;
  const Profile profile = capture::finish_recording(std::move(recording), symbolizer_, log_);
  std::vector<Place> places;
  places.reserve(profile.locations.size());
  for (const Location& location : profile.locations) places.push_back(describe(profile, location));
  add_offsets(profile, files, symbolizer_, places);
  forget_copies(files, added, symbolizer_);
  for (size_t i = 0; i < added.size(); ++i) {
    std::vector<Place> stack;
    for (const profile::LocationId id : profile.stacks[profile.samples.at(i).stack]) {
      stack.push_back(places[id]);
    }
    known_[added[i]] = std::make_shared<const std::vector<Place>>(std::move(stack));
  }
}

Places StackNames::find(const capture::StackPtr& stack) const {
  return stack ? known_.at(stack) : nullptr;
}

const std::string& StackNames::callee_at(const elf::FilePtr& file, ElfAddress call) {
  if (callees_.size() > kMostKnown) callees_.clear();
  const auto [known, is_new] = callees_.try_emplace({file, call.value});
  if (is_new) known->second = symbolizer_.callee_at(file, call);
  return known->second;
}

}  // namespace unspool::trace
