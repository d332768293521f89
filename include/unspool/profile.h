#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "unspool/stack_table.h"

namespace unspool::profile {

// Each is an index into the table of that name in a Profile.
using EventId = uint32_t;
using ObjectId = uint32_t;
using FunctionId = uint32_t;
using ThreadId = uint32_t;
using ContextId = uint32_t;

constexpr ObjectId kNoObject = UINT32_MAX;
constexpr ContextId kNoContext = UINT32_MAX;
constexpr ThreadId kNoCause = UINT32_MAX;

// What a sample's value counts.
enum class Unit : uint8_t { samples, nanoseconds, bytes, events };

struct Event {
  std::string name;  // As given to -e: "cpu", "off-cpu", "uprobe:libc:malloc".
  Unit unit = Unit::samples;
  uint64_t period_ns = 0;  // For Unit::samples: the CPU time that one sample stands for.
  // Values were multiplied by ten to this power, as the weights in a file did not fit otherwise.
  int32_t decimals = 0;

  // Whether the samples describe the end of their profile, and not all that happened during it.
  bool is_snapshot() const {
    return name == "leaks" || name == "leaks-blocks" || name == "growth" || name == "peak";
  }

  bool operator==(const Event&) const = default;
};

// A file of code, or the kernel.
struct Object {
  std::string path;
  std::string build_id;  // Lowercase hex; may be empty.
  // The span of its code, in the terms of Location::address, and where that starts in the file.
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t file_offset = 0;
  bool named = false;  // Its locations have been given their lines.
};

struct Function {
  std::string name;         // As shown: demangled, without parameters or a _[k] suffix.
  std::string system_name;  // As in the symbol table, if that differs.
  std::string file;         // Of the lines that refer to this entry.
  uint32_t start_line = 0;
  // The file that defines the function, if that is not `file`, as when its body includes another.
  std::string home_file;
};

struct Line {
  FunctionId function = 0;
  uint32_t line = 0;
  uint32_t column = 0;
};

enum class FrameKind : uint8_t {
  native,
  kernel,
  jit,
  interpreted,
  marker,  // Not code: "[truncated: REASON]", or a root frame added by grouping.
};

struct Location {
  FrameKind kind = FrameKind::native;
  ObjectId object = kNoObject;
  // An ELF address in `object`; without one, a runtime address. In the kernel it is a distance from
  // `_stext`, or zero. A caller's address is its return address less one, which is inside the call.
  uint64_t address = 0;
  // Innermost first: all but the last were inlined. Empty until named.
  std::vector<Line> lines;
};

using Labels = std::vector<std::pair<std::string, std::string>>;

// A thread under one name: exec or a rename starts another entry. A process's parked tasks, such as
// goroutines, share an entry whose `tid` is zero. For an interrupt `pid` is zero too.
struct Thread {
  uint32_t pid = 0;
  uint32_t tid = 0;
  std::string process_name;
  std::string name;
  Labels labels;
};

struct Sample {
  static constexpr int64_t kNoTime = -1;
  static constexpr int16_t kNoCpu = -1;

  int64_t time_ns = kNoTime;  // Since Profile::start_epoch_ns.
  int64_t value = 0;          // In the event's unit.
  StackId stack = 0;
  ThreadId thread = 0;
  EventId event = 0;
  int16_t cpu = kNoCpu;
  // The value is spread over this long from `time_ns`, as that of a wait is. Zero for an instant.
  int64_t duration_ns = 0;
  ContextId context = kNoContext;
  // The thread that ended the wait, or that had the CPU. `stack` then goes on past the wait's own
  // innermost frame, with "[woken by NAME]" or "[kept waiting by NAME]" and that thread's frames.
  ThreadId cause = kNoCause;
};

// What became of every sample: taken = complete + truncated + no_user_stack + lost.
struct Quality {
  std::string backend;  // "bpf" or "perf"; empty for another tool's profile.
  uint64_t taken = 0;
  uint64_t complete = 0;
  std::map<std::string, uint64_t> truncated;  // By reason.
  uint64_t no_user_stack = 0;
  uint64_t lost = 0;
  uint64_t finished_in_kernel = 0;
  // Of those taken, the ticks that had no walk of their own. Each was given a neighbour's stack.
  uint64_t missed = 0;
  uint64_t lost_blocks = 0;  // Of those lost, the ones that an earlier release had no room for.

  bool operator==(const Quality&) const = default;
};

// The size of the target's memory at one moment.
struct HeapReading {
  int64_t time_ns = 0;  // Since Profile::start_epoch_ns.
  int64_t live_bytes = 0;
  // How far the target's anonymous resident memory has grown since the capture began.
  int64_t resident_growth = 0;

  bool operator==(const HeapReading&) const = default;
};

// What is known of a profile's memory events as a whole.
struct Heap {
  static constexpr const char* kBreakpointSource = "breakpoints";
  static constexpr const char* kPartTimeSource = "breakpoints that were in for part of the time";

  std::set<std::string, std::less<>> sources;  // In words, such as "the preloaded sampler".
  // The variances of the totals of `alloc` and `leaks`, which are zero if those are exact.
  double alloc_variance = 0;
  double live_variance = 0;
  std::vector<HeapReading> readings;  // In order of time.

  bool operator==(const Heap&) const = default;
};

// How many of the calls that --during names have ended, by whether they met its condition.
struct Calls {
  uint64_t chosen = 0;
  uint64_t others = 0;

  bool operator==(const Calls&) const = default;
};

// How much of its target's life a profile covers.
enum class Extent : uint8_t {
  unknown,
  whole_run,  // A command, from its start to its exit.
  window,     // Some of the time of something that went on running.
};

// What every recording produces and every output reads.
struct Profile {
  int64_t start_epoch_ns = 0;
  int64_t duration_ns = 0;
  std::string title;  // What was profiled, such as the command line.
  Quality quality;

  std::vector<Event> events;
  std::vector<Object> objects;
  std::vector<Function> functions;
  std::vector<Location> locations;
  StackTable stacks;
  std::vector<Thread> threads;
  std::vector<Sample> samples;

  Extent extent = Extent::unknown;
  uint64_t capture_id = 0;  // Shared by the profiles that one Profiler gave; zero if unknown.
  // A context says what a thread was working on when a sample was taken, such as a request or a
  // task. Its labels are sorted by key, no key comes twice, and no value is empty.
  std::vector<Labels> contexts;
  Heap heap;
  Calls calls;
};

}  // namespace unspool::profile
