#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "bpf/abi.h"
#include "kernel/table_store.h"
#include "process/process_table.h"
#include "runtimes/instances.h"

namespace unspool::kernel {

// Gives the kernel a view of each process that gets sampled: which table or runtime unwinds each
// range of its code. The collection thread calls it under the collector's lock.
class ViewPublisher {
 public:
  ViewPublisher(int views_fd, Arena& arena, TableStore& tables, process::ProcessTable& processes,
                runtimes::Instances& runtimes)
      : views_fd_(views_fd),
        arena_(arena),
        tables_(tables),
        processes_(processes),
        runtimes_(runtimes) {}

  // Notes that the kernel handed off a walk in this process, and may do better with a new view.
  void want(process::Pid pid) { wanted_.insert(pid); }
  bool has_wanted() const { return !wanted_.empty(); }

  // This is best called after a batch of records, when the process table is at its freshest.
  void publish_wanted();

  void withdraw(process::Pid pid);
  void withdraw_all();

 private:
  struct Published {
    Allocation allocation;
    process::Version version = 0;
    uint64_t table_generation = 0;
  };

  void publish(const process::Process& process);
  std::vector<abi::view_entry> entries_for(const process::Process& process);
  void add_table_entry(const process::Mapping& mapping, RuntimeAddress start, RuntimeAddress end,
                       std::vector<abi::view_entry>& entries);

  int views_fd_;
  Arena& arena_;
  TableStore& tables_;
  process::ProcessTable& processes_;
  runtimes::Instances& runtimes_;
  absl::flat_hash_map<process::Pid, Published> published_;
  absl::flat_hash_set<process::Pid> wanted_;
};

}  // namespace unspool::kernel
