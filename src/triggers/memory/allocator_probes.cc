#include "triggers/memory/allocator_probes.h"

#include <bpf/bpf.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "runtimes/memory.h"

namespace unspool::triggers {
namespace {

// The room for points in allocators that are found after the start. An allocator takes from 30 to
// 300 points.
constexpr size_t kMostLaterPoints = 8192;
// A new program is given this long to load its libraries, any of which may be a sampler.
constexpr uint64_t kLoadingTime = 10 * kMillisecond;

size_t count_points(const std::vector<AllocatorPtr>& allocators) {
  size_t count = 0;
  for (const AllocatorPtr& allocator : allocators) {
    for (const auto& points : allocator->points) count += points.size();
  }
  return count;
}

std::optional<abi::breakpoint_channel> channel_of(PointSet set) {
  if (set == PointSet::sampler) return std::nullopt;
  return set == PointSet::mappings ? abi::CHANNEL_MAPPINGS : abi::CHANNEL_BLOCKS;
}

// Changing the code of every process on a machine, time and again, would itself be a burden.
bool probes_only_busy_processes(const Target& target, bool is_bounded) {
  return is_bounded && target.all && !target.file_wide;
}

}  // namespace

AllocatorProbes::AllocatorProbes(kernel::BpfObject& bpf, Workspace& workspace,
                                 AllocatorSearch& search, bool is_bounded)
    : bpf_(bpf),
      workspace_(workspace),
      search_(search),
      uprobes_(bpf, workspace, "on_allocator", count_points(search.expected()) + kMostLaterPoints,
               probes_only_busy_processes(workspace.options.target, is_bounded)
                   ? Uprobes::Reach::nowhere
                   : Uprobes::reach_for(workspace.options.target)) {
  if (probes_only_busy_processes(workspace.options.target, is_bounded)) busy_.emplace();
  bpf.set_max_entries("sampler_probes", abi::MAX_SAMPLER_PROBES);
}

bool AllocatorProbes::is_wanted(PointSet set) const {
  return set != PointSet::spared_returns || probes_every_return_;
}

// What is in a library would also be hit by the processes that have a sampler for it.
bool AllocatorProbes::is_for_everyone(const ProbeSet& set) const {
  const auto& [allocator, points] = set;
  const auto channel = channel_of(points);
  if (busy_ || (channel && !is_spreading_[*channel])) return false;
  return !expects_sampler_ || allocator->is_program || allocator->sampled_malloc;
}

std::vector<UprobePoint> AllocatorProbes::points_of(const ProbeSet& set) {
  std::vector<UprobePoint> points = (*set.first)[set.second];
  for (size_t index = 0; set.second == PointSet::sampler && index < points.size(); ++index) {
    if (bpf_map_update_elem(bpf_.map_fd("sampler_probes"), &sampler_probes_,
                            &set.first->sampler_probes[index], BPF_ANY) != 0) {
      throw Error(ErrorKind::unsupported, "at most {} probes of samplers can be used",
                  int{abi::MAX_SAMPLER_PROBES});
    }
    points[index].cookie = abi::IS_SAMPLER_PROBE | sampler_probes_++;
  }
  return points;
}

// One bad file must not end the recording, once that has begun.
AllocatorProbes::Group& AllocatorProbes::group_of(const ProbeSet& set) {
  const auto [entry, is_new] = groups_.try_emplace(set);
  Group& group = entry->second;
  if (!is_new) return group;
  try {
    const bool is_spread = is_for_everyone(set);
    group = {is_spread ? uprobes_.spread(points_of(set)) : uprobes_.prepare(points_of(set)),
             is_spread};
  } catch (const Error& error) {
    if (!is_attached_) throw;
    workspace_.log.warn("an allocator goes uncounted: {}", error.what());
  }
  return group;
}

void AllocatorProbes::spread(const AllocatorPtr& allocator) {
  allocators_.insert(allocator);
  for (const PointSet set : kPointSets) {
    if (!(*allocator)[set].empty() && is_wanted(set) && is_for_everyone({allocator, set})) {
      group_of({allocator, set});
    }
  }
}

void AllocatorProbes::attach() {
  expects_sampler_ = std::ranges::any_of(search_.expected(), [](const AllocatorPtr& allocator) {
    return !allocator->sampler_probes.empty();
  });
  for (const AllocatorPtr& allocator : search_.expected()) spread(allocator);
  is_attached_ = true;
  if (workspace_.options.target.is_command()) return;
  for (const Pid pid : workspace_.target.processes()) {
    workspace_.processes.get(pid);
    if (busy_) {
      stale_[pid] = 0;
    } else {
      update_soon(pid);
    }
  }
}

void AllocatorProbes::detach() {
  is_attached_ = false;
  while (!probed_.empty()) forget(probed_.begin()->first);
  uprobes_.detach();
}

void AllocatorProbes::forget(Pid pid) {
  stale_.erase(pid);
  auto entry = probed_.extract(pid);
  if (!entry) return;
  for (auto& [set, links] : entry.mapped().links) close(std::move(links));
}

void AllocatorProbes::on_process(process::ProcessChange change, const process::Process& process) {
  using process::ProcessChange;
  uprobes_.on_process(change, process);
  if (change == ProcessChange::executed || change == ProcessChange::ended) forget(process.pid);
  if (change != ProcessChange::ended && change != ProcessChange::exiting) {
    stale_.try_emplace(process.pid, monotonic_ns() + kLoadingTime);
  }
}

// Returns nothing if it is too soon to tell.
std::optional<std::vector<MappedAllocator>> AllocatorProbes::allocators_in(
    const process::Process& process) {
  std::vector<MappedAllocator> mapped;
  const process::Mapping* sampled = nullptr;
  bool is_known = true;
  for (const auto& [end, mapping] : process.space->mappings()) {
    const std::optional<AllocatorPtr> found = mapping.file ? search_.find(*mapping.file) : nullptr;
    is_known &= found.has_value();
    if (!found || !*found || std::ranges::count(mapped, *found, &MappedAllocator::allocator) > 0) {
      continue;
    }
    mapped.push_back({*found});
    if (const std::optional<ElfAddress> variable = (*found)->sampled_malloc) {
      const runtimes::Memory memory(workspace_.system, process.pid);
      const uint64_t address = memory.pointer(variable->value + mapping.bias());
      sampled = process.space->find(RuntimeAddress(address));
    }
  }
  if (!is_known) return std::nullopt;
  for (MappedAllocator& each : mapped) {
    // If the sampler can't be read, a library is more likely the one in use than not.
    each.is_sampled = sampled != nullptr && sampled->file
                          ? search_.find(*sampled->file) == each.allocator
                          : !each.allocator->is_program;
  }
  return mapped;
}

// Returns false if it must be tried again.
bool AllocatorProbes::update(Pid pid) {
  const process::Process* process = workspace_.processes.find(pid);
  if (process == nullptr) return true;
  const std::optional<std::vector<MappedAllocator>> mapped = allocators_in(*process);
  if (!mapped) return false;
  Probed& probed = probed_[pid];
  auto unneeded = std::exchange(probed.links, {});
  for (const ProbeSet& set : choose_points(*mapped)) {
    const auto channel = channel_of(set.second);
    if (!is_wanted(set.second) || (channel && probed.is_shut[*channel])) continue;
    const Group& group = group_of(set);
    if (!group.id || group.is_spread || probed.links.insert(unneeded.extract(set)).inserted)
      continue;
    try {
      probed.links[set] = uprobes_.open(*group.id, pid);
    } catch (const Error& error) {
      workspace_.log.warn("a process's allocations go uncounted: {}", error.what());
    }
    if (set.second == PointSet::blocks && workspace_.options.target.is_command()) {
      workspace_.log.notice("the first allocations of {} by {} were missed",
                            printable(process->name), printable(set.first->file->path()));
    }
  }
  for (auto& [set, links] : unneeded) close(std::move(links));
  return true;
}

void AllocatorProbes::update_soon(Pid pid) {
  if (!update(pid)) stale_[pid] = 0;
}

void AllocatorProbes::on_batch_end(uint64_t now) {
  if (!is_attached_) return;
  uprobes_.on_batch_end(now);
  for (const AllocatorPtr& allocator : search_.take_found()) {
    const size_t groups = groups_.size();
    spread(allocator);
    if (groups_.size() == groups || workspace_.options.target.all) continue;
    workspace_.log.notice("the allocator in {} was probed a moment after it was first loaded",
                          printable(allocator->file->path()));
  }
  if (busy_) {
    for (const Pid pid : busy_->take_newly_busy(workspace_.processes, now)) stale_[pid] = 0;
    absl::erase_if(stale_, [this](const auto& entry) { return !busy_->has(entry.first); });
  }
  absl::erase_if(stale_,
                 [&](const auto& entry) { return entry.second <= now && update(entry.first); });
  search_.start();
}

uint64_t AllocatorProbes::due() const {
  return is_attached_ && !stale_.empty() ? monotonic_ns() + kLoadingTime : UINT64_MAX;
}

// Every process gets probes of its own first, so that none misses a free.
void AllocatorProbes::stop_spreading(abi::breakpoint_channel channel) {
  if (!std::exchange(is_spreading_[channel], false)) return;
  std::vector<UprobeGroup> withdrawn;
  for (auto& [set, group] : groups_) {
    if (channel_of(set.second) == channel && std::exchange(group.is_spread, false)) {
      withdrawn.push_back(*group.id);
    }
  }
  if (withdrawn.empty()) return;
  for (const Pid pid : workspace_.processes.pids()) update_soon(pid);
  for (const UprobeGroup group : withdrawn) uprobes_.withdraw(group);
}

void AllocatorProbes::set_open(Pid pid, abi::breakpoint_channel channel, bool is_open) {
  if (!is_attached_) return;
  Probed& probed = probed_[pid];
  probed.is_shut[channel] = !is_open;
  if (is_open) return update_soon(pid);
  stop_spreading(channel);
  // Taking breakpoints out can't wait for a search, as update() may.
  for (auto entry = probed.links.begin(); entry != probed.links.end();) {
    const auto current = entry++;
    if (channel_of(current->first.second) != channel) continue;
    close(std::move(probed.links.extract(current).mapped()));
  }
}

void AllocatorProbes::probe_every_return() {
  probes_every_return_ = true;
  for (const AllocatorPtr& allocator : allocators_) spread(allocator);
  for (const auto& [pid, probed] : probed_) update_soon(pid);
}

}  // namespace unspool::triggers
