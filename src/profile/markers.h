#pragma once

// The frames that are not code, and what they say of a stack.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::profile {

// The path of the Object that kernel locations belong to.
constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

// Starts the outermost frame of a stack whose walk ended early. The reason follows.
constexpr std::string_view kTruncationPrefix = "[truncated";

inline std::string truncation_marker(std::string_view reason) {
  return std::string(kTruncationPrefix).append(": ").append(reason).append("]");
}

// Where a wait and its cause are shown as one stack, this starts the frame between them.
constexpr std::string_view kCausePrefix = "[woken by ";

inline std::string cause_marker(const Thread& waker) {
  return std::string(kCausePrefix).append(waker.name.empty() ? "another thread" : waker.name) + ']';
}

// What a thread was doing when a sample was taken.
enum class ThreadState : uint8_t { running, waiting_for_cpu, sleeping, waiting_for_io };
constexpr size_t kThreadStates = 4;

// By ThreadState: the innermost frame of such a stack. A running thread's has none.
constexpr std::array<std::string_view, kThreadStates> kStateMarkers{
    "", "[waiting for a CPU]", "[sleeping]", "[waiting for I/O]"};

constexpr std::string_view marker_of(ThreadState state) {
  return kStateMarkers[static_cast<size_t>(state)];
}

// The state of a stack whose innermost frame has this name.
constexpr ThreadState state_named(std::string_view name) {
  const auto* const found = std::ranges::find(kStateMarkers, name);
  return static_cast<ThreadState>((found - kStateMarkers.begin()) % kThreadStates);
}

// Empty if the location is code.
inline std::string_view marker_name(const Profile& profile, LocationId id) {
  const Location& location = profile.locations[id];
  if (location.kind != FrameKind::marker || location.lines.empty()) return {};
  return profile.functions[location.lines.front().function].name;
}

inline ThreadState state_of(const Profile& profile, StackId id) {
  const auto stack = profile.stacks[id];
  return stack.empty() ? ThreadState::running : state_named(marker_name(profile, stack.front()));
}

// The marker that says why the stack is truncated; empty if it is whole.
inline std::string_view truncation_of(const Profile& profile, StackId id) {
  const auto stack = profile.stacks[id];
  // Only the markers that grouping adds come before it.
  for (size_t i = stack.size(); i-- > 0;) {
    const std::string_view name = marker_name(profile, stack[i]);
    if (name.empty() || name.starts_with(kTruncationPrefix)) return name;
  }
  return {};
}

}  // namespace unspool::profile
