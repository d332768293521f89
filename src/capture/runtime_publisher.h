#pragma once

#include <bpf/bpf.h>

#include "runtimes/interpreters.h"

namespace unspool::capture {

// Keeps the map `runtimes` of bpf/runtimes/hooks.h up to date.
inline runtimes::Interpreters::Publisher runtime_publisher(int map_fd, Log& log) {
  return [map_fd, &log](process::Pid pid, const abi::runtime* runtime) {
    if (runtime == nullptr) {
      bpf_map_delete_elem(map_fd, &pid);
    } else if (bpf_map_update_elem(map_fd, &pid, runtime, BPF_ANY) != 0) {
      log.warn("too many interpreters are running at once: some show only native frames");
    }
  };
}

}  // namespace unspool::capture
