#include "triggers/probes/trace_trigger.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "triggers/probes/branches.h"
#include "triggers/probes/probe_trigger.h"

namespace unspool::triggers {
namespace {

uint32_t site_flags_for(TraceDetail detail) {
  if (detail == TraceDetail::every_end) return abi::SITE_SENDS_ENTRY | abi::SITE_SENDS_REJECTION;
  return detail == TraceDetail::entries_too ? uint32_t{abi::SITE_SENDS_ENTRY} : 0;
}

std::string_view comm_of(const abi::probe_record& record) {
  return {record.comm, strnlen(record.comm, sizeof record.comm)};
}

// Passes on each hit of the probes as an event. The collection thread calls it under the
// collector's lock.
class TraceTrigger final : public ProbeTrigger {
 public:
  TraceTrigger(std::shared_ptr<const probes::WatchList> watch_list, TraceDetail detail,
               TraceListener& listener)
      : ProbeTrigger(std::move(watch_list), abi::OUTPUT_RECORDS, site_flags_for(detail)),
        listener_(listener) {}

  TriggerNeeds configure(kernel::BpfObject& bpf, Workspace& workspace) override {
    const auto wants_branches = [&](bool in_user_code) {
      return std::ranges::any_of(watches(), [&](const probes::Watch& watch) {
        return watch.plan.shows_branches && (watch.site.object != nullptr) == in_user_code;
      });
    };
    if (wants_branches(true) || wants_branches(false)) {
      branches_.emplace(workspace.target.cpus(), wants_branches(true), wants_branches(false));
    }
    return ProbeTrigger::configure(bpf, workspace);
  }

  void add_cpus(const std::vector<uint32_t>& cpus) override {
    if (branches_) branches_->add_cpus(cpus);
  }

  // Every stack of this trigger comes by key, so this is never called.
  void on_stack(const stacks::Stack& /*stack*/, const stacks::Occurrence& /*occurrence*/) override {
  }

  void on_record(const abi::record_header& header, ByteSpan bytes) override {
    ByteReader reader(bytes);
    RawHit event{.record = reader.read<abi::probe_record>()};
    if (!has_wanted_name(event.record)) return;
    keep_order(event.record);
    event.thread_name = workspace().runtimes.thread_name(header.pid, header.tid,
                                                         comm_of(event.record), header.time);
    const probes::Plan& plan = watches().at(event.record.site).plan;
    const ByteSpan data = reader.take(plan.size);
    event.data.assign(data.begin(), data.end());
    if (plan.shows_stack) event.stack = workspace().stacks.find(event.record.call.stack);
    if (plan.shows_branches) {
      std::vector<abi::branch> branches(event.record.branches);
      for (abi::branch& branch : branches) branch = reader.read<abi::branch>();
      event.branches = std::make_shared<const stacks::Stack>(
          place_branches(branches, *workspace().processes.get(header.pid).space));
    }
    if (!watches()[event.record.site].site.folded.empty()) find_caller(event);
    batch_.push_back(std::move(event));
  }

  void on_batch_end(uint64_t now) override {
    ProbeTrigger::on_batch_end(now);
    if (!batch_.empty()) listener_.on_events(std::exchange(batch_, {}));
  }

  void finish(uint64_t /*now*/) override {
    listener_.on_finish(read_counters().lost);
    warn_of_misses();
  }

 private:
  void find_caller(RawHit& event) const {
    const RuntimeAddress call(event.record.call.return_address - 1);
    const process::Mapping* mapping =
        workspace().processes.get(event.record.header.pid).space->find(call);
    if (mapping == nullptr || !mapping->file) return;
    event.caller = mapping->file->elf;
    event.call = mapping->address_of(call);
  }

  // A thread that was preempted in our program sends its record late. It had not yet gone on from
  // the probe when the records before it were made, so their time is as true of it as its own.
  void keep_order(abi::probe_record& record) {
    latest_ = std::max(latest_, record.header.time);
    const uint64_t delay = latest_ - std::exchange(record.header.time, latest_);
    if (record.phase == abi::PHASE_HIT) record.call.started += delay;
    if (record.phase == abi::PHASE_RETURN) record.duration += delay;
  }

  // The kernel has matched only the start of --comm.
  bool has_wanted_name(const abi::probe_record& record) const {
    const std::string& glob = workspace().options.target.comm;
    return glob.empty() || matches_glob(glob, std::string(comm_of(record))) ||
           matches_glob(glob, workspace().processes.get(record.header.pid).name);
  }

  TraceListener& listener_;
  std::optional<BranchRecording> branches_;
  std::vector<RawHit> batch_;
  uint64_t latest_ = 0;
};

}  // namespace

std::unique_ptr<Trigger> make_trace_trigger(std::shared_ptr<const probes::WatchList> watch_list,
                                            TraceDetail detail, TraceListener& listener) {
  return std::make_unique<TraceTrigger>(std::move(watch_list), detail, listener);
}

}  // namespace unspool::triggers
