#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "unspool/observers.h"

namespace unspool {

struct Launch {
  struct User {
    uid_t uid = 0;
    gid_t gid = 0;
    std::vector<gid_t> groups;
    std::string name;  // With `home`, for its environment. May be empty.
    std::string home;
  };

  std::vector<std::string> command;
  std::vector<std::string> environment;  // NAME=VALUE, in addition to the caller's.
  std::optional<User> user;              // The caller's, if none.
  std::optional<rlimit> open_files;      // Likewise.
  int output = -1;                       // Takes the place of its standard output and error.
  bool output_to_stderr = false;         // Its standard output is the caller's standard error.
};

// What to watch: exactly one of the first four. Threads and children are followed.
struct Target {
  Launch launch;
  std::vector<Pid> pids;  // May hold the caller's own. A thread's id stands for that thread alone.
  std::string cgroup;     // A cgroup v2 folder.
  bool all = false;       // Everything visible from the caller's PID namespace.

  std::vector<uint32_t> cpus;  // Every one, if empty.
  std::string comm;            // A glob that the process's or the thread's name must match.
  bool include_idle = false;
  bool exclude_self = false;
  bool file_wide = false;  // User probes go into every user of a file.
  // The target has exited only when its descendants have too, as suits a command that daemonizes.
  bool waits_for_descendants = false;

  bool is_command() const { return !launch.command.empty(); }
  // As opposed to whatever runs in a cgroup or on the machine.
  bool is_process_tree() const { return !all && cgroup.empty(); }
};

enum class BackendChoice : uint8_t { automatic, bpf, perf };

enum class UnwindMethod : uint8_t { tables, frame_pointers };

struct Options {
  Target target;
  BackendChoice backend = BackendChoice::automatic;
  UnwindMethod unwind = UnwindMethod::tables;
  uint64_t buffer_bytes = 0;           // Of each CPU's ring; zero to suit the machine.
  uint64_t memory_bytes = 256U << 20;  // For unwind information, in the kernel and here.
  std::string btf_path;                // For a kernel without its own.
  std::string cache_folder;            // For compiled tables; none are kept if it is empty.
  bool show_dispatch = false;          // Keep interpreters' own frames among those that they run.
  bool forgets_stacks = false;         // For a run with no end: drop those no longer referred to.
  bool keeps_samples = true;           // If not, profiles hold only the counts.
  Observers observers;
  // Every profile that is taken starts when the capture did, though it holds only what is new. A
  // wait or a live block that began before the previous one then keeps its true time.
  bool keeps_one_clock = false;
  // The runtimes whose frames are shown, as given to --runtimes; all of them if this is not set.
  std::optional<std::vector<std::string>> runtimes;
};

struct EventOptions {
  std::vector<std::string> names;  // As given to -e; "cpu" if there are none.
  uint64_t frequency = 999;
  uint64_t period = 0;  // If not zero, perf events but the CPU clock are sampled by this instead.
  // The mean number of bytes between samples. With zero, it is chosen so as to slow the target
  // little; with any other, a running process has breakpoints all the time.
  uint32_t alloc_interval = 0;
  uint64_t min_block_ns = 0;
  uint64_t max_block_ns = UINT64_MAX;
  bool wakers = false;  // In off-cpu and wall, each wait goes on into the stack that ended it.
  // In off-cpu and wall, goroutines, asyncio tasks and virtual threads wait, rather than the idle
  // threads that run them.
  bool tasks = true;
  bool preloads = true;  // A launched command loads a library that samples its allocations.
  // As given to --during: only what happens inside the calls of this probe is kept.
  std::string during;
};

// The flight recorder: see Profiler::watch_history.
struct HistoryOptions {
  uint64_t keep_ns = 0;           // How far back a dump reaches; zero for no flight recorder.
  std::vector<std::string> when;  // As given to --when.
  uint64_t most_bytes = 64U << 20;
  // The least time between two dumps for one condition; `keep_ns` if this is not set.
  std::optional<uint64_t> gap_ns;

  // How often the history is to be watched.
  uint64_t step_ns() const { return std::clamp<uint64_t>(keep_ns / 4, 100'000'000, 1'000'000'000); }
};

struct SymbolOptions {
  std::vector<std::string> debug_dirs;  // Also searched for debug files.
  std::string vmlinux;                  // Gives kernel frames their lines and inlined calls.
  // Asked after each object is named, perhaps on several threads: if so, it is forgotten at once.
  std::function<bool()> is_short_of_memory;
};

}  // namespace unspool
