#include "kernel/view_publisher.h"

#include <bpf/bpf.h>

#include <algorithm>
#include <utility>

namespace unspool::kernel {

void ViewPublisher::publish_wanted() {
  for (const process::Pid pid : std::exchange(wanted_, {})) {
    const process::Process& process = processes_.get(pid);
    const auto old = published_.find(pid);
    const bool is_current = old != published_.end() && old->second.version > process.version &&
                            old->second.table_generation == tables_.generation();
    // A process without a space id has called exec since its last sample.
    if (!is_current && process.kernel_space_id != 0) publish(process);
  }
}

void ViewPublisher::publish(const process::Process& process) {
  const std::vector<abi::view_entry> entries = entries_for(process);
  const std::optional<Allocation> allocation = arena_.store(
      {reinterpret_cast<const uint8_t*>(entries.data()), std::span(entries).size_bytes()});
  if (!allocation) {
    tables_.loader().request_room();
    return;
  }
  const abi::view view{.space = process.kernel_space_id,
                       .version = processes_.next_version(),
                       .segment = allocation->segment,
                       .entries = allocation->start,
                       .count = static_cast<uint32_t>(entries.size()),
                       .has_runtimes = runtimes_.has_layouts(process.pid)};
  if (bpf_map_update_elem(views_fd_, &process.pid, &view, BPF_ANY) != 0) {
    // The map is full. Start afresh: the processes that are still busy will be back at once.
    arena_.release(*allocation);
    withdraw_all();
    return;
  }
  const auto [entry, is_new] = published_.try_emplace(process.pid);
  if (!is_new) arena_.release(entry->second.allocation);
  entry->second = {*allocation, view.version, tables_.generation()};
}

std::vector<abi::view_entry> ViewPublisher::entries_for(const process::Process& process) {
  std::vector<abi::view_entry> entries;
  for (const auto& [end, mapping] : process.space->mappings()) {
    RuntimeAddress unclaimed = mapping.start;
    for (const auto& [range, kind] : runtimes_.claims_in(process.pid, mapping)) {
      add_table_entry(mapping, std::exchange(unclaimed, range.end), range.start, entries);
      if (!range.is_for_kernel) continue;
      entries.push_back({.start = range.start.value, .end = range.end.value, .table = kind});
    }
    add_table_entry(mapping, unclaimed, end, entries);
  }
  return entries;
}

// Adds an entry for as much of [start, end) as the table of the mapping's file covers, if it has
// one.
void ViewPublisher::add_table_entry(const process::Mapping& mapping, RuntimeAddress start,
                                    RuntimeAddress end, std::vector<abi::view_entry>& entries) {
  const LoadedTable* table = mapping.file ? tables_.find(mapping.file) : nullptr;
  if (table == nullptr) return;
  const ElfAddress first = std::max(table->range.begin, mapping.address_of(start));
  const ElfAddress last = std::min(table->range.end, mapping.address_of(end));
  if (first >= last) return;
  const auto in_process = [&](ElfAddress at) {
    return mapping.start.value + (at - mapping.address);
  };
  entries.push_back({in_process(first), in_process(last), in_process(table->range.begin),
                     table->allocation.start, table->rules_position, table->allocation.segment});
}

void ViewPublisher::withdraw(process::Pid pid) {
  wanted_.erase(pid);
  const auto found = published_.find(pid);
  if (found == published_.end()) return;
  bpf_map_delete_elem(views_fd_, &pid);
  arena_.release(found->second.allocation);
  published_.erase(found);
}

void ViewPublisher::withdraw_all() {
  for (const auto& [pid, view] : std::exchange(published_, {})) {
    bpf_map_delete_elem(views_fd_, &pid);
    arena_.release(view.allocation);
  }
}

}  // namespace unspool::kernel
