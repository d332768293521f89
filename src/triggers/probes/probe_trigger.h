#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "probes/watch_list.h"
#include "triggers/probes/attachments.h"
#include "triggers/trigger.h"

namespace unspool::triggers {

// The base of the triggers that count, summarise and trace probes' hits. It loads the layout into
// the maps, attaches the programs, and follows the target's processes as they come and go.
//
// The caller's thread sets it up; the collection thread then calls it under the collector's lock.
class ProbeTrigger : public Trigger {
 public:
  abi::trigger_id id() const final { return abi::TRIGGER_PROBE; }
  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override;
  void attach() override;
  void detach() final;
  void on_process(process::ProcessChange change, const process::Process& process) final;
  void on_batch_end(uint64_t now) override;
  void use_held_stacks() final;

 protected:
  // `site_flags` are added to each site's own flags.
  ProbeTrigger(std::shared_ptr<const probes::WatchList> watch_list, abi::probe_output output,
               uint32_t site_flags);

  const std::vector<probes::Watch>& watches() const { return watch_list_->watches(); }
  const probes::WatchList& watch_list() const { return *watch_list_; }
  kernel::BpfObject& bpf() const { return *bpf_; }
  Workspace& workspace() const { return *workspace_; }

  abi::probe_counters read_counters() const;
  // Warns of the calls that were seen to begin but not to end, and of hits that the kernel skipped.
  void warn_of_misses() const;

 private:
  void size_maps();
  void switch_probes(uint32_t on) const;

  std::shared_ptr<const probes::WatchList> watch_list_;
  abi::probe_output output_;
  ProbeLayout layout_;
  kernel::BpfObject* bpf_ = nullptr;
  Workspace* workspace_ = nullptr;
  std::optional<ProbeAttachments> attachments_;
};

}  // namespace unspool::triggers
