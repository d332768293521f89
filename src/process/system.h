#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/log.h"
#include "process/mapped_file.h"
#include "process/procfs.h"

namespace unspool::process {

// What has to be known of a process to find the files that it writes, and to trust them.
struct Credentials {
  uid_t user = 0;           // The user that its new files belong to.
  Pid own_pid = 0;          // Its id in its own PID namespace.
  uint64_t started_ns = 0;  // CLOCK_REALTIME
};

// Every question that making a stack asks of the machine, beyond what records say. A live session
// asks /proc. Recorded or imported input supplies another System, and so needs no kernel. A process
// that has gone gives empty answers. Any thread may call it.
class System {
 public:
  virtual ~System() = default;

  // These answer as the functions of the same names in procfs.h do.
  virtual bool exists(Pid pid) const = 0;
  virtual bool is_running(Pid pid) const = 0;
  virtual std::vector<Pid> with_descendants(std::span<const Pid> pids) const = 0;
  virtual std::string name_of(Pid tid) const = 0;
  virtual std::string executable_of(Pid tid) const = 0;
  virtual Maps read_maps(Pid pid) const = 0;
  virtual size_t read_memory(Pid tid, RuntimeAddress address, std::span<uint8_t> out) const = 0;

  virtual std::optional<Credentials> credentials_of(Pid pid) const = 0;
  // The folder that is "/" to the thread, or to any thread of the process.
  virtual UniqueFd open_root_of_thread(Pid tid) const = 0;
  virtual UniqueFd open_root_of_process(Pid pid) const = 0;

  // Opens a mapped file in the quickest way, which works only while the mapping is there.
  virtual UniqueFd open_mapped_file(Pid tid, const MapsEntry& entry) const = 0;
  // Tries every other way. `root` is the process's last known root.
  virtual UniqueFd search_for_mapped_file(Pid tid, const MapsEntry& entry, const Root& root,
                                          Log& log) const = 0;
  // The vDSO that every 64-bit process has. It is empty if it is not known.
  virtual ByteSpan vdso() const = 0;
};

// The machine that we are running on.
const System& live_system();

}  // namespace unspool::process
