#include "triggers/memory/runtime_heaps.h"

#include "base/clock.h"

namespace unspool::triggers {
namespace {

constexpr uint64_t kShortestPeriod = 10 * kMillisecond;

}  // namespace

void RuntimeHeaps::on_process(process::ProcessChange change, Pid pid) {
  if (change == process::ProcessChange::executed) processes_[pid] = {.is_new = true};
  if (change == process::ProcessChange::ended) processes_.erase(pid);
}

void RuntimeHeaps::read_if_due(uint64_t now) {
  if (now >= due_ || due_ == UINT64_MAX) read(now);
}

void RuntimeHeaps::read(uint64_t now) {
  if (recorder_.needs_contexts() && ledger_ == nullptr) return;
  const uint64_t began = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  bool has_any = false;
  for (const Pid pid : workspace_.runtimes.pids()) {
    process::Process* process = workspace_.processes.find(pid);
    if (process == nullptr || process->is_outsider) continue;
    for (const auto& resident : workspace_.runtimes.in(pid)) {
      runtimes::Heap* heap = resident->instance->heap();
      if (heap == nullptr) continue;
      read_process(*process, *heap, now);
      has_any = true;
      break;
    }
  }
  share_.charge(now, clock_ns(CLOCK_THREAD_CPUTIME_ID) - began);
  const uint64_t period = workspace_.options.target.is_process_tree() ? kShortestPeriod : kSecond;
  due_ = has_any ? std::max(now + period, share_.due()) : UINT64_MAX;
}

SitePtr RuntimeHeaps::site_of(process::Process& process, const runtimes::HeapStack& found,
                              uint64_t now) {
  const stacks::RawStack raw{.thread_name = process.name,
                             .user_frames = found.frames,
                             .ending = found.ending,
                             .time = now};
  return sites_.find(workspace_.stack_builder.build(process, raw), now);
}

void RuntimeHeaps::read_process(process::Process& process, runtimes::Heap& heap, uint64_t now) {
  const std::optional<std::vector<runtimes::HeapSite>> found = heap.read();
  if (!found) return;
  workspace_.recorder.add_heap_source(heap.name());
  // Making a stack can find that the process has become another program. That ends `heap`, and
  // changes `processes_`.
  Profiled profiled = std::move(processes_[process.pid]);
  std::vector<uint64_t> new_ids;
  for (const runtimes::HeapSite& site : *found) {
    if (!profiled.sites.contains(site.id)) new_ids.push_back(site.id);
  }
  const std::vector<runtimes::HeapStack> stacks = heap.stacks_of(new_ids);
  for (size_t index = 0; index < stacks.size(); ++index) {
    profiled.sites[new_ids[index]].site = site_of(process, stacks[index], now);
  }
  for (runtimes::HeapSite latest : *found) {
    Known& known = profiled.sites[latest.id];
    latest.allocated = std::max(latest.allocated, known.latest.allocated);
    if (const uint64_t samples = latest.allocated - known.latest.allocated;
        samples != 0 && profiled.is_new && !recorder_.needs_contexts()) {
      const auto amount = Amount::of_sample(latest.size, latest.weight * samples, latest.weight);
      recorder_.add_allocation({known.site}, {now, {samples}, amount});
    }
    if (ledger_ != nullptr && latest.live != known.latest.live) {
      ledger_->of(process.pid)
          .set_level(latest.id, {.site = known.site,
                                 .size = latest.size,
                                 .weight = latest.weight * latest.live,
                                 .time = profiled.is_new ? now : 0,
                                 .each = latest.weight});
    }
    known.latest = latest;
  }
  profiled.is_new = true;
  processes_[process.pid] = std::move(profiled);
}

}  // namespace unspool::triggers
