#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "unspool/profile.h"

namespace unspool {

// An id in the caller's PID namespace.
using Pid = uint32_t;

struct ProcessInfo {
  Pid pid = 0;
  std::string_view name;
  std::string_view executable;  // Within the process's own root. Empty until it is known.
  const profile::Labels* labels = nullptr;  // Those that it last had, or its parent's.
};

enum class ProcessEvent : uint8_t {
  started,  // By fork, or first seen.
  executed,
  ended,  // Up to two seconds late, so that its last samples come first.
};

struct StreamedFrame {
  profile::FrameKind kind = profile::FrameKind::native;
  uint64_t address = 0;       // As in profile::Location.
  std::string_view path;      // Empty for the kernel, and for code without a file.
  std::string_view build_id;  // May be empty.
};

// A sample before its frames have names.
struct StreamedSample {
  uint64_t time_ns = 0;  // CLOCK_MONOTONIC
  Pid pid = 0;
  Pid tid = 0;
  std::string_view process_name;
  std::string_view thread_name;
  const profile::Event* event = nullptr;
  int64_t value = 0;                      // In the event's unit.
  std::span<const StreamedFrame> frames;  // Innermost first.
  std::string_view truncation;            // Why the stack is not whole; empty if it is.
};

// These are called one at a time, mostly on the collection thread. Samples are lost while one
// waits, and none may call the Profiler. What they are given lasts until they return. If one
// throws, collection ends.
struct Observers {
  std::function<void(const StreamedSample&)> on_sample;
  std::function<void(ProcessEvent, const ProcessInfo&)> on_process;
  // The labels for a process's threads. It is asked during exec and once after it, and then every
  // ten seconds while the process is sampled.
  std::function<profile::Labels(const ProcessInfo&)> labels;
};

}  // namespace unspool
