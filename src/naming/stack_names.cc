#include "naming/stack_names.h"

#include <map>
#include <set>

#include "base/text.h"
#include "profile/frames.h"
#include "stacks/recorder.h"

namespace unspool::naming {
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

NamedFrame describe(const Profile& profile, const Location& location) {
  NamedFrame frame;
  if (location.kind == FrameKind::native || location.kind == FrameKind::kernel ||
      location.address != 0) {
    frame.address = location.address;
  }
  for (const profile::Line& line : location.lines) {
    const profile::Function& function = profile.functions[line.function];
    const profile::ShownFunction shown{.name = printable(function.name),
                                       .kind = location.kind,
                                       .inlined = &line != &location.lines.back()};
    frame.functions.push_back({shown.name, shown.label(), source_of(function, line)});
  }
  if (frame.functions.empty()) {
    const std::string name = profile::address_name(profile, location);
    frame.functions.push_back({name, name});
  }
  return frame;
}

// A profile does not keep where symbols start.
void add_offsets(const Profile& profile, std::span<const elf::FilePtr> files,
                 symbols::Symbolizer& symbolizer, std::vector<NamedFrame>& frames) {
  std::map<profile::ObjectId, std::vector<size_t>> by_object;
  for (size_t id = 0; id < frames.size(); ++id) {
    const Location& location = profile.locations[id];
    if (frames[id].address && location.object < files.size())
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
    for (size_t i = 0; i < names.addresses.size(); ++i) {
      const symbols::NamedAddress& named = names.addresses[i];
      if (named.start && !named.frames.empty()) frames[ids[i]].offset = at[i] - *named.start;
    }
  }
}

}  // namespace

void StackNames::prepare(std::span<const stacks::StackPtr> calls,
                         std::span<const stacks::StackPtr> branches) {
  if (known_.size() > kMostKnown) known_.clear();
  const stacks::Options keep_all;
  stacks::Recorder recorder({{"stack", profile::Unit::events}, {"lbr", profile::Unit::samples}},
                            keep_all, log_);
  std::vector<stacks::StackPtr> added;
  for (const profile::EventId kind : {kStackEvent, kBranchesEvent}) {
    for (const stacks::StackPtr& stack : kind == kStackEvent ? calls : branches) {
      if (!stack || !known_.try_emplace(stack).second) continue;
      recorder.add_uncounted(*stack, {}, kind, 1);
      added.push_back(stack);
    }
  }
  if (added.empty()) return;

  std::vector<NamedFrame> frames;  // By LocationId.
  const auto describe_all = [&](const Profile& named, std::span<const elf::FilePtr> files) {
    for (const Location& location : named.locations) frames.push_back(describe(named, location));
    add_offsets(named, files, namer_.symbolizer(), frames);
  };
  const Profile profile = namer_.name(recorder.take(0), {.inspect = describe_all});
  for (size_t i = 0; i < added.size(); ++i) {
    std::vector<NamedFrame> stack;
    for (const profile::LocationId id : profile.stacks[profile.samples.at(i).stack]) {
      stack.push_back(frames[id]);
    }
    known_[added[i]] = std::make_shared<const std::vector<NamedFrame>>(std::move(stack));
  }
}

NamedStack StackNames::find(const stacks::StackPtr& stack) const {
  return stack ? known_.at(stack) : nullptr;
}

const std::string& StackNames::callee_at(const elf::FilePtr& file, ElfAddress call) {
  if (callees_.size() > kMostKnown) callees_.clear();
  const auto [known, is_new] = callees_.try_emplace({file, call.value});
  if (is_new) known->second = namer_.symbolizer().callee_at(file, call);
  return known->second;
}

}  // namespace unspool::naming
