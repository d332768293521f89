#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/log.h"
#include "process/address_space.h"
#include "process/labels.h"
#include "process/system.h"

namespace unspool::process {

struct Process {
  Pid pid = 0;
  std::string name;
  absl::flat_hash_map<Pid, std::string> thread_names;  // Of those that differ from `name`.
  std::shared_ptr<AddressSpace> space;                 // Shared with forks until one changes it.
  Version version = 0;                                 // Of its last change.
  Root root;
  // It is known only because it woke one of the target's threads. Its children are not followed.
  bool is_outsider = false;

  // Kept only if the table has a labeler.
  std::string executable;
  LabelsPtr labels;
  uint64_t labelled_at = 0;
  bool labelled_in_exec = false;  // Perhaps before the kernel had given it an environment.

  bool needs_scan = true;  // Records alone can't say what it has mapped.
  uint64_t scanned_at = 0;
  uint64_t kernel_space_id = 0;  // As samples report it; zero until one has.
  // An exec has ended the perf events that it had inherited, as one of a setuid program does.
  bool lost_perf_events = false;

  const std::string& name_of(Pid tid) const {
    const auto found = thread_names.find(tid);
    return found == thread_names.end() ? name : found->second;
  }
};

enum class ProcessChange : uint8_t {
  started,  // By fork, or first seen.
  executed,
  code_added,
  code_replaced,
  exiting,  // Its main thread has exited, though others may run on.
  ended,
};

// What each followed process has mapped. Its changes are applied in order of time along with the
// samples, so that while a sample is handled the table is as things were when it was taken. It
// belongs to the thread that handles records.
class ProcessTable {
 public:
  using Listener = std::function<void(ProcessChange, const Process&)>;
  // Hears of each executable mapping once it is in place, and again after a scan.
  using MappingListener = std::function<void(const Process&, const MapsEntry&, const Mapping&)>;

  // Unless it `follows_all`, it ignores processes but those added and their descendants.
  ProcessTable(const System& system, bool follows_all, Listener listener,
               MappingListener mapping_listener, Log& log)
      : system_(system),
        follows_all_(follows_all),
        listener_(std::move(listener)),
        mapping_listener_(std::move(mapping_listener)),
        files_(system, log) {}

  void set_labeler(Labeler labeler) { labeler_ = std::move(labeler); }
  // Null without a labeler. They are read at exec, and now and then after: a process can be moved.
  const LabelsPtr& labels_of(Process& process);

  // Adds the process if it is new, and reads /proc if records can't say what it has mapped.
  Process& get(Pid pid);
  // Does the same for the process of a record, which says whether it is in the target.
  Process& meet(Pid pid, bool is_outsider);
  // Returns null for a process that is not in the table.
  Process* find(Pid pid);
  // Adds a process that is about to exec, and so has nothing worth reading.
  void expect(Pid pid);

  void on_fork(Pid parent, Pid parent_tid, Pid pid, Pid tid);
  void on_rename(Pid pid, Pid tid, std::string name, bool by_exec);
  void on_map(Pid pid, Pid tid, const MapsEntry& entry);
  void on_unmap(Pid pid, RuntimeAddress start, RuntimeAddress end);
  void on_exit(Pid pid, Pid tid);
  // Records from now until `until`, which has already passed, may be missing. To be called again
  // at that time, since the records that did come may have put older facts over those from /proc.
  void on_records_lost(uint64_t until);
  bool may_lack_records_at(uint64_t time) const { return time <= records_lost_until_; }
  // A runtime has changed which of the process's code it unwinds, so its view is out of date.
  void on_code_reclaimed(Process& process) { note(process, AddressSpace::Change::replaced); }
  // It has run code of its own, so its exec is over.
  void on_running(Process& process);

  // A sample says which address space it is from; if that is another, we missed an exec.
  void confirm_space(Process& process, uint64_t kernel_space_id);
  // For a sample at an address that we have no mapping for: mremap leaves no record. Returns false
  // if it was done too recently to be worth repeating.
  bool rescan(Process& process);

  // Drops the processes that had gone by the previous call, whose last samples are now in.
  void sweep();

  // These leave out outsiders. Some of the first may have exited lately.
  std::vector<Pid> pids() const;
  std::vector<Pid> running_pids() const;
  // How many processes have been added so far.
  uint64_t starts() const { return starts_; }

  Version next_version() { return ++version_; }
  MappedFiles& files() { return files_; }

 private:
  Process* followed(Pid pid);
  Process& add(Pid pid, bool is_outsider);
  Process& start(Process process);
  void relabel(Process& process);
  void label_after_exec(Process& process, const MapsEntry& entry);
  void scan(Process& process);
  void reset_space(Process& process);
  void map(Process& process, const MapsEntry& entry, Mapping mapping);
  Mapping mapping_for(Process& process, Pid tid, const MapsEntry& entry);
  void note(Process& process, AddressSpace::Change change);

  const System& system_;
  bool follows_all_;
  Listener listener_;
  Labeler labeler_;
  MappingListener mapping_listener_;
  MappedFiles files_;
  absl::node_hash_map<Pid, Process> processes_;
  absl::flat_hash_map<Pid, bool> exiting_;  // Whether it had gone at the last sweep.
  Version version_ = 0;
  uint64_t starts_ = 0;
  uint64_t records_lost_until_ = 0;
};

}  // namespace unspool::process
