#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/units.h"
#include "process/child.h"
#include "process/labels.h"
#include "unwind/walk.h"

namespace unspool::capture {

using process::Pid;

// What to watch: exactly one of the first four.
struct Target {
  process::Launch launch;
  std::vector<Pid> pids;
  std::string cgroup;
  bool all = false;

  std::vector<uint32_t> cpus;  // Every one, if empty.
  std::string comm;            // A glob that the process's or the thread's name must match.
  bool include_idle = false;
  bool exclude_self = false;
  bool file_wide =
      false;  // User probes go into every user of a file, and the kernel picks ours out.

  bool is_command() const { return !launch.command.empty(); }
  // As opposed to whatever runs in a cgroup or on the machine.
  bool is_process_tree() const { return !all && cgroup.empty(); }
};

enum class BackendChoice : uint8_t { automatic, bpf, perf };

struct Options {
  Target target;
  BackendChoice backend = BackendChoice::automatic;
  unwind::Method unwind = unwind::Method::tables;
  uint64_t buffer_bytes = 0;               // Of each CPU's ring; zero to suit the machine.
  uint64_t memory_bytes = 256 * kMiB;      // For unwind information: half in the kernel, half here.
  std::string btf_path;                    // For a kernel without its own.
  std::string cache_folder;                // For compiled tables; none are kept if it is empty.
  std::vector<std::string> debug_folders;  // Searched for a .debug_frame.
  // How long records are held back so that those from other CPUs can be put before them. Samples
  // need none: the kernel reports a mapping before code in it can run.
  uint64_t reorder_ns = 0;
  // For a session with no end: stacks that the kernel has stopped naming are dropped.
  bool forgets_stacks = false;
  // Gives threads their labels. It runs on the collection thread, so it must not wait.
  process::Labeler labeler;
  bool show_dispatch = false;  // Keep interpreters' own frames among those that they run.
  bool jit_setup = true;       // Have a launched JVM or .NET publish the names of its code.
};

}  // namespace unspool::capture
