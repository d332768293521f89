#include "profile/frames.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "profile/markers.h"
#include "profile/source_files.h"

namespace unspool::profile {
namespace {

// A Java method is interpreted at first, and compiled later. Wherever a function's inlined calls
// count with its others, so do its interpreted ones.
std::vector<bool> compiled_functions(const Profile& profile, Granularity granularity) {
  std::vector<bool> is_compiled(profile.functions.size());
  if (granularity == Granularity::label || granularity == Granularity::call) return is_compiled;
  for (const Location& location : profile.locations) {
    if (location.kind != FrameKind::jit) continue;
    for (const Line& line : location.lines) is_compiled[line.function] = true;
  }
  return is_compiled;
}

}  // namespace

std::string ShownFunction::label() const {
  if (inlined) return name + "_[i]";
  if (kind == FrameKind::kernel) return name + "_[k]";
  if (kind == FrameKind::jit) return name + "_[j]";
  return name;
}

std::string ShownFunction::with_file(const std::string& text) const {
  return short_file.empty() ? text : fmt::format("{} ({})", text, short_file);
}

bool ShownFunction::is_truncation() const {
  return kind == FrameKind::marker && name.starts_with(kTruncationPrefix);
}

FrameTable::FrameTable(const Profile& profile, Granularity granularity)
    : granularity_(granularity) {
  const bool by_line = granularity == Granularity::line;
  absl::flat_hash_map<Key, FrameId> ids;
  // Most locations differ only in what no frame shows, and this key has no text to copy or hash.
  absl::flat_hash_map<std::tuple<FunctionId, ObjectId, FrameKind, bool, uint32_t>, FrameId> seen;
  const std::vector<bool> is_compiled = compiled_functions(profile, granularity);
  for (const Location& location : profile.locations) {
    const auto object = [&] {
      if (location.object == kNoObject) return std::string();
      return printable(base_name(profile.objects[location.object].path));
    };
    for (size_t i = location.lines.size(); i-- > 0;) {
      const Line& line = location.lines[i];
      const bool inlined = i + 1 < location.lines.size();
      const uint32_t number = by_line ? line.line : 0;
      const bool joins_compiled =
          location.kind == FrameKind::interpreted && is_compiled[line.function];
      const FrameKind kind = joins_compiled ? FrameKind::jit : location.kind;
      const auto [entry, is_new] =
          seen.try_emplace({line.function, location.object, kind, inlined, number});
      if (is_new) {
        const Function& function = profile.functions[line.function];
        entry->second =
            intern({.name = function.name.empty() ? "[unknown]" : printable(function.name),
                    .kind = kind,
                    .inlined = inlined,
                    .object = object(),
                    .file = printable(by_line ? function.file : home_of(function)),
                    .line = number},
                   ids);
      }
      expansions_.push_back(entry->second);
    }
    if (location.lines.empty()) {
      expansions_.push_back(intern(
          {.name = address_name(profile, location), .kind = location.kind, .object = object()},
          ids));
    }
    starts_.push_back(expansions_.size());
  }
  for (const Thread& thread : profile.threads) {
    const ShownFunction frame{.name = process_name(thread), .kind = FrameKind::marker};
    processes_.push_back(frame.name.empty() ? kNoFrame : intern(frame, ids));
  }
  if (granularity != Granularity::label) shorten_files();
}

void FrameTable::shorten_files() {
  // A path shares its longest ending with a neighbour, if paths are sorted from their ends.
  const auto by_ending = [](std::string_view a, std::string_view b) {
    return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
  };
  absl::flat_hash_map<std::string_view, std::vector<std::string_view>> files_by_name;
  for (const ShownFunction& frame : frames_) files_by_name[frame.name].push_back(frame.file);
  for (auto& [name, files] : files_by_name) {
    std::ranges::sort(files, by_ending);
    files.erase(std::ranges::unique(files).begin(), files.end());
  }
  for (ShownFunction& frame : frames_) {
    const std::vector<std::string_view>& files = files_by_name.at(frame.name);
    if (files.size() == 1 && frame.kind != FrameKind::interpreted) continue;
    const auto own = std::ranges::lower_bound(files, frame.file, by_ending);
    const std::span neighbours(own == files.begin() ? own : own - 1,
                               own + 1 == files.end() ? own + 1 : own + 2);
    frame.short_file = telling_ending(frame.file, neighbours);
  }
}

FrameId FrameTable::intern(ShownFunction frame, absl::flat_hash_map<Key, FrameId>& ids) {
  const bool by_file = granularity_ != Granularity::label;
  const bool by_object = granularity_ == Granularity::line || granularity_ == Granularity::function;
  if (by_file && granularity_ != Granularity::call) frame.inlined = false;
  if (granularity_ == Granularity::object && frame.kind != FrameKind::marker) {
    const char* const unknown = frame.kind == FrameKind::kernel ? "[kernel]" : "[no object]";
    frame = {.name = frame.object.empty() ? unknown : frame.object, .kind = frame.kind};
  }
  // Folded text can't tell a process or interpreted code from a native function, and should still
  // line up with pprof.
  const bool has_suffix = frame.kind == FrameKind::kernel || frame.kind == FrameKind::jit;
  const FrameKind kind = has_suffix ? frame.kind : FrameKind::native;
  const auto [entry, added] =
      ids.try_emplace(Key(frame.name, kind, frame.inlined, by_object ? frame.object : "",
                          by_file ? frame.file : "", frame.line),
                      frames_.size());
  if (added) {
    frames_.push_back(std::move(frame));
  } else {
    ShownFunction& known = frames_[entry->second];
    if (known.object != frame.object) known.object.clear();
    if (known.file != frame.file) known.file.clear();
  }
  return entry->second;
}

void FrameTable::expand(FrameId root, std::span<const LocationId> stack,
                        std::vector<FrameId>& path) const {
  path.clear();
  if (root != kNoFrame) path.push_back(root);
  for (size_t i = stack.size(); i-- > 0;) {
    for (const FrameId frame : of_location(stack[i])) path.push_back(frame);
  }
}

std::string address_name(const Profile& profile, const Location& location) {
  if (location.object == kNoObject) return fmt::format("{:#x}", location.address);
  return fmt::format("{}+{:#x}", printable(base_name(profile.objects[location.object].path)),
                     location.address);
}

std::string process_name(const Thread& thread) {
  if (thread.process_name.empty() && thread.pid != 0) return fmt::format("[pid {}]", thread.pid);
  return printable(thread.process_name);
}

std::string thread_name(const Thread& thread) {
  std::string name = process_name(thread);
  if (!thread.name.empty() && thread.name != thread.process_name) {
    name += (name.empty() ? "" : "/") + printable(thread.name);
  }
  if (thread.tid != 0) name += fmt::format("{}{}", name.empty() ? "" : " ", thread.tid);
  return name.empty() ? "[all threads]" : name;
}

std::vector<WeightedStack> weigh_stacks(const Profile& profile, const FrameTable& frames,
                                        EventId event) {
  return weigh_stacks(profile, frames, [event](const Sample& sample) {
    return sample.event == event ? sample.value : 0;
  });
}

std::vector<WeightedStack> weigh_stacks(const Profile& profile, const FrameTable& frames,
                                        const std::function<int64_t(const Sample&)>& weigh) {
  std::vector<WeightedStack> stacks;
  absl::flat_hash_map<std::pair<FrameId, StackId>, size_t> indices;
  for (const Sample& sample : profile.samples) {
    const int64_t weight = weigh(sample);
    if (weight == 0) continue;
    const FrameId process = frames.of_process(sample.thread);
    const auto [entry, added] = indices.try_emplace({process, sample.stack}, stacks.size());
    if (added) stacks.push_back({process, sample.stack, 0});
    stacks[entry->second].value += weight;
  }
  return stacks;
}

}  // namespace unspool::profile
