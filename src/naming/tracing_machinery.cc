#include "naming/tracing_machinery.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <utility>

#include "profile/markers.h"

namespace unspool::naming {
namespace {

using profile::FrameKind;
using profile::Profile;

// Returns an empty name for a location outside the kernel.
std::string_view kernel_name(const Profile& profile, profile::LocationId id) {
  const profile::Location& location = profile.locations[id];
  if (location.kind != FrameKind::kernel || location.lines.empty()) return {};
  return profile.functions[location.lines.back().function].name;
}

// How many frames stand between a tracepoint and our program depends on the kernel's unwinder, and
// on who else is tracing.
bool is_tracing_machinery(const Profile& profile, profile::LocationId id) {
  constexpr std::array<std::string_view, 6> kPrefixes{"bpf_prog_",     "bpf_trace_run",
                                                      "__bpf_trace_",  "__traceiter_",
                                                      "bpf_get_stack", "bpf_trampoline_"};
  const std::string_view name = kernel_name(profile, id);
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool is_marker(const Profile& profile, profile::LocationId id) {
  return profile.locations[id].kind == FrameKind::marker;
}

// Erases the frames that lead up to our program, in the stack that starts at `innermost`.
void erase_machinery(const Profile& profile, std::vector<profile::LocationId>& frames,
                     size_t innermost) {
  const auto code = std::find_if(frames.begin() + static_cast<ptrdiff_t>(innermost), frames.end(),
                                 [&](auto id) { return !is_marker(profile, id); });
  auto own = std::find_if_not(code, frames.end(),
                              [&](auto id) { return is_tracing_machinery(profile, id); });
  // An fentry trampoline loses its name as soon as it is detached.
  if (own != code && own != frames.end() && kernel_name(profile, *own) == "[unknown]") ++own;
  frames.erase(code, own);
}

// A wait that has a cause is two stacks, each of which one of our programs took.
void erase_machinery(const Profile& profile, std::vector<profile::LocationId>& frames) {
  const auto cause = std::ranges::find_if(
      frames, [&](auto id) { return profile::is_cause_marker(marker_name(profile, id)); });
  if (cause != frames.end()) erase_machinery(profile, frames, cause - frames.begin());
  erase_machinery(profile, frames, 0);
}

}  // namespace

void drop_tracing_machinery(Profile& profile, std::span<const profile::EventId> counter_events) {
  std::vector<bool> is_traced;
  is_traced.reserve(profile.events.size());
  for (profile::EventId id = 0; id < profile.events.size(); ++id) {
    is_traced.push_back(profile.events[id].unit != profile::Unit::samples &&
                        std::ranges::count(counter_events, id) == 0);
  }
  if (std::ranges::none_of(is_traced, std::identity())) return;
  // Adding to the same table would leave every stack in it twice.
  const profile::StackTable recorded = std::exchange(profile.stacks, {});
  absl::flat_hash_map<std::pair<profile::StackId, bool>, profile::StackId> moved;
  std::vector<profile::LocationId> frames;
  for (profile::Sample& sample : profile.samples) {
    const auto [entry, is_new] = moved.try_emplace({sample.stack, is_traced[sample.event]});
    if (is_new) {
      frames.assign(recorded[sample.stack].begin(), recorded[sample.stack].end());
      if (is_traced[sample.event]) erase_machinery(profile, frames);
      entry->second = profile.stacks.intern(frames);
    }
    sample.stack = entry->second;
  }
}

}  // namespace unspool::naming
