#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/unique_fd.h"
#include "process/maps.h"
#include "unspool/observers.h"

// What /proc says of a process. Ids are those of our own PID namespace, and a process that has gone
// gives empty answers.
namespace unspool::process {

using unspool::Pid;

// "/proc/ID/ENTRY", for a process or a thread.
std::string proc_path(Pid id, std::string_view entry);

// Becomes readable when the whole process has exited.
UniqueFd open_pidfd(Pid pid);
bool has_exited(int pidfd);

bool exists(Pid pid);
// Unlike exists(), false for a process that only waits to be reaped.
bool is_running(Pid pid);
std::vector<Pid> all_processes();
std::vector<Pid> threads_of(Pid pid);
// The process that a thread belongs to.
std::optional<Pid> process_of(Pid tid);
// `pids` and all their descendants.
std::vector<Pid> with_descendants(std::span<const Pid> pids);
std::string name_of(Pid tid);
std::string executable_of(Pid tid);

// The CPU time of all its threads, which may lag by a tick of the scheduler.
uint64_t cpu_time_of(Pid pid);
// The memory that it has in use, leaving out files and shared memory.
std::optional<uint64_t> anonymous_resident_bytes(Pid pid);

struct Maps {
  Pid tid = 0;                     // A thread through which the process's files can be reached.
  std::vector<MapsEntry> entries;  // Paths are within the process's root.
};

// Works after the main thread has exited, too.
Maps read_maps(Pid pid);

// Returns how many bytes could be read. The process is not stopped.
size_t read_memory(Pid tid, RuntimeAddress address, std::span<uint8_t> out);

// The inode number of our PID namespace, or zero if that is the initial one.
uint32_t own_pid_namespace();

}  // namespace unspool::process
