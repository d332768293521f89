#pragma once

// The frames that are not code, and what they say of a stack.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "unspool/profile.h"

namespace unspool::profile {

// The path of the Object that kernel locations belong to.
constexpr std::string_view kKernelPath = "[kernel.kallsyms]";
// That Object's limit. The same span in every profile lets those of one kernel merge into one
// object.
constexpr uint64_t kMostKernelBytes = uint64_t{1} << 30;

// Starts the outermost frame of a stack whose walk ended early. The reason follows.
constexpr std::string_view kTruncationPrefix = "[truncated";

inline std::string truncation_marker(std::string_view reason) {
  return std::string(kTruncationPrefix).append(": ").append(reason).append("]");
}

// These start the frame between a wait and the stack of the thread that caused it. The second is
// for a wait for a CPU.
constexpr std::string_view kWakerPrefix = "[woken by ";
constexpr std::string_view kRivalPrefix = "[kept waiting by ";

constexpr bool is_cause_marker(std::string_view name) {
  return name.starts_with(kWakerPrefix) || name.starts_with(kRivalPrefix);
}

// Starts the innermost frame of every stack of `contention`. The lock's name follows.
constexpr std::string_view kLockPrefix = "[lock ";

inline std::string lock_marker(std::string_view name) {
  return std::string(kLockPrefix).append(name) + ']';
}

// Either of these comes just before the lock in a stack that is a waiter's, rather than a holder's.
constexpr std::string_view kDeadlockMarker = "[deadlock]";
constexpr std::string_view kNoHolderMarker = "[holder not seen]";

// What a thread was doing when a sample was taken.
enum class ThreadState : uint8_t { running, waiting_for_cpu, sleeping, waiting_for_io };
constexpr size_t kThreadStates = 4;

// By ThreadState: the innermost of such a thread's own frames. A running thread's has none.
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

// A stack in two parts, each innermost first.
struct StackParts {
  std::span<const LocationId> cause;  // Without the marker. It is empty unless `has_cause`.
  std::span<const LocationId> own;
  bool has_cause = false;
};

inline StackParts parts_of(const Profile& profile, StackId id) {
  const std::span<const LocationId> stack = profile.stacks[id];
  const auto marker = std::ranges::find_if(
      stack, [&](LocationId at) { return is_cause_marker(marker_name(profile, at)); });
  if (marker == stack.end()) return {.own = stack};
  return {{stack.begin(), marker}, {marker + 1, stack.end()}, true};
}

inline ThreadState state_of(const Profile& profile, StackId id) {
  const auto own = parts_of(profile, id).own;
  return own.empty() ? ThreadState::running : state_named(marker_name(profile, own.front()));
}

// The marker that says why the stack is truncated; empty if it is whole.
inline std::string_view truncation_of(const Profile& profile, StackId id) {
  const auto stack = profile.stacks[id];
  // Only the markers that grouping adds come before it.
  for (size_t i = stack.size(); i-- > 0;) {
    const std::string_view name = marker_name(profile, stack[i]);
    if (name.empty() || name.starts_with(kTruncationPrefix)) return name;
    if (is_cause_marker(name)) break;
  }
  return {};
}

}  // namespace unspool::profile
