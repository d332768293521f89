#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "bpf/abi.h"
#include "kernel/table_store.h"
#include "process/process_table.h"

namespace unspool::kernel {

// Tells the kernel which table covers which addresses, for the processes that get sampled.
class ViewPublisher {
 public:
  ViewPublisher(int views_fd, Arena& arena, TableStore& tables, process::ProcessTable& processes)
      : views_fd_(views_fd), arena_(arena), tables_(tables), processes_(processes) {}

  // The kernel handed off a walk in this process: it may do better with a new view.
  void want(process::Pid pid) { wanted_.insert(pid); }
  bool has_wanted() const { return !wanted_.empty(); }

  // Best called after a batch of records, when the process table is at its freshest.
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

  int views_fd_;
  Arena& arena_;
  TableStore& tables_;
  process::ProcessTable& processes_;
  absl::flat_hash_map<process::Pid, Published> published_;
  absl::flat_hash_set<process::Pid> wanted_;
};

}  // namespace unspool::kernel
