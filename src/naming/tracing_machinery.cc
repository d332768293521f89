#include "naming/tracing_machinery.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <utility>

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

void erase_machinery(const Profile& profile, std::vector<profile::LocationId>& frames) {
  const auto code = std::ranges::find_if(
      frames, [&](auto id) { return profile.locations[id].kind != FrameKind::marker; });
  auto own = std::find_if_not(code, frames.end(),
                              [&](auto id) { return is_tracing_machinery(profile, id); });
  // An fentry trampoline loses its name as soon as it is detached.
  if (own != code && own != frames.end() && kernel_name(profile, *own) == "[unknown]") ++own;
  frames.erase(code, own);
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
  const auto move = [&](profile::StackId& stack, bool has_machinery) {
    const auto [entry, is_new] = moved.try_emplace({stack, has_machinery});
    if (is_new) {
      frames.assign(recorded[stack].begin(), recorded[stack].end());
      if (has_machinery) erase_machinery(profile, frames);
      entry->second = profile.stacks.intern(frames);
    }
    stack = entry->second;
  };
  for (profile::Sample& sample : profile.samples) move(sample.stack, is_traced[sample.event]);
  for (profile::Cause& cause : profile.causes) move(cause.stack, true);
}

}  // namespace unspool::naming
