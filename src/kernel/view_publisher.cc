#include "kernel/view_publisher.h"

#include <bpf/bpf.h>

#include <algorithm>

namespace unspool::kernel {

void ViewPublisher::publish_wanted() {
  for (const process::Pid pid : std::exchange(wanted_, {})) {
    const process::Process& process = processes_.get(pid);
    const auto old = published_.find(pid);
    const bool is_current = old != published_.end() && old->second.version > process.version &&
                            old->second.table_generation == tables_.generation();
    // Without an id it has called exec since its last sample.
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
                       .count = static_cast<uint32_t>(entries.size())};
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
    if (!mapping.file) {
      // On arm64 a frame pointer does not give the caller's stack pointer; user space recovers it.
      if (UNSPOOL_X86 && !process.has_jit_rules) {
        entries.push_back({.start = mapping.start.value, .end = end.value});
      }
      continue;
    }
    const LoadedTable* table = tables_.find(mapping.file);
    if (table == nullptr) continue;
    const ElfAddress first = std::max(table->range.begin, mapping.address);
    const ElfAddress last = std::min(table->range.end, mapping.address_of(end));
    if (first >= last) continue;
    const auto runtime = [&](ElfAddress at) {
      return mapping.start.value + (at - mapping.address);
    };
    entries.push_back({runtime(first), runtime(last), runtime(table->range.begin),
                       table->allocation.start, table->rules_position, table->allocation.segment});
  }
  return entries;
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
