#pragma once

#include <bpf/bpf.h>

#include "kernel/bpf_object.h"
#include "kernel/view_publisher.h"
#include "runtimes/instances.h"

namespace unspool::kernel {

// Keeps the maps `runtimes` and `interpreter_programs` of bpf/runtimes/ up to date. The collection
// thread calls the result.
inline runtimes::Instances::Publisher runtime_publisher(const BpfObject& bpf, ViewPublisher& views,
                                                        Log& log) {
  const auto process = [map = bpf.map_fd("runtimes"), &views, &log](abi::runtime_key key,
                                                                    const abi::runtime* runtime) {
    if (runtime == nullptr) {
      bpf_map_delete_elem(map, &key);
    } else if (bpf_map_update_elem(map, &key, runtime, BPF_ANY) != 0) {
      log.warn(
          "too many interpreters and Go programs are running at once: some lack their own frames "
          "and labels");
    }
    views.withdraw(key.pid);  // The view says whether the process has runtimes.
  };
  const auto program = [map = bpf.map_fd("interpreter_programs")](const runtimes::Program& known) {
    bpf_map_update_elem(map, &known.key, &known.value, BPF_ANY);
  };
  return {process, program};
}

}  // namespace unspool::kernel
