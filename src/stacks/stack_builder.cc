#include "stacks/stack_builder.h"

#include <algorithm>

#include "base/file.h"
#include "stacks/copied_machine.h"
#include "stacks/runtime_frames.h"

namespace unspool::stacks {
namespace {

using unwind::Ending;

// The kernel's own unwinder stops after this many frames, and does not say whether there were more.
size_t most_kernel_frames() {
  const uint64_t allowed =
      try_read_number("/proc/sys/kernel/perf_event_max_stack").value_or(abi::MAX_KERNEL_FRAMES);
  return std::clamp<uint64_t>(allowed, 1, abi::MAX_KERNEL_FRAMES);
}

}  // namespace

StackBuilder::StackBuilder(const Options& options, const process::System& system,
                           process::ProcessTable& processes, FrameInfoCache& frame_info,
                           runtimes::Instances& runtimes)
    : options_(options),
      system_(system),
      most_kernel_frames_(most_kernel_frames()),
      processes_(processes),
      frame_info_(frame_info),
      runtimes_(runtimes),
      host_walk_(system) {}

const Stack& StackBuilder::build(process::Process& process, const RawStack& raw) {
  stack_.pid = process.pid;
  stack_.thread_name = raw.thread_name;
  const bool names_process = raw.tid == process.pid || process.name.empty();
  stack_.process_name = names_process ? raw.thread_name : process.name;
  stack_.files.clear();
  stack_.codes.clear();
  stack_.frames.clear();
  for (const uint64_t address : raw.kernel_frames) {
    const bool is_return_address = !stack_.frames.empty();
    stack_.frames.push_back({nullptr, address - is_return_address, profile::FrameKind::kernel});
  }

  if (raw.rest != nullptr) follow_runtimes(process);
  stack_.ending = walk_user_stack(process, raw);
  if (stack_.ending == Ending::unknown_code && processes_.rescan(process)) {
    stack_.frames.resize(raw.kernel_frames.size());
    stack_.ending = walk_user_stack(process, raw);
  }
  if (processes_.may_lack_records_at(raw.time) &&
      (stack_.ending == Ending::unknown_code || stack_.ending == Ending::code_replaced)) {
    stack_.ending = Ending::process_events_lost;
  }
  if (stack_.frames.size() > raw.kernel_frames.size()) processes_.on_running(process);
  stack_.labels = processes_.labels_of(process);
  stack_.finished_in_kernel = raw.rest == nullptr && (stack_.ending == Ending::complete ||
                                                      stack_.ending == Ending::too_deep);
  const size_t first = raw.kernel_frames.size();
  revise_walked_frames(stack_, first, addresses_, findings_, process, runtimes_, raw.time);
  add_listed_frames(raw, *process.space);
  identify_generated_frames(stack_, first, process, runtimes_, raw.time);
  // This stack may be the first sign that a runtime has started, and its copy can be walked again.
  if (follow_runtimes(process) && stack_.ending == Ending::unknown_runtime && raw.rest != nullptr) {
    return build(process, raw);
  }
  if (!stack_.codes.empty()) {
    if (runtimes_.names_from_memory(process.pid)) last_named_from_memory_at_ = raw.time;
    // A wait is recorded when it ends, and by then its thread may have gone.
    runtimes_.thread_name(process.pid, raw.tid, raw.thread_name, raw.time);
  }
  if (stack_.ending == Ending::complete &&
      runtimes_.lacks_runtime(process.pid, stack_.files, raw.time)) {
    stack_.ending = Ending::unknown_runtime;
  }
  if (first == most_kernel_frames_ && !unwind::truncation_of(stack_.ending)) {
    stack_.ending = Ending::kernel_too_deep;
  }
  return stack_;
}

bool StackBuilder::follow_runtimes(process::Process& process) {
  const bool has_changed = runtimes_.take_changes(process.pid);
  if (has_changed) processes_.on_code_reclaimed(process);
  return has_changed;
}

void StackBuilder::add_listed_frames(const RawStack& raw, const process::AddressSpace& space) {
  const bool is_blocked = raw.rest != nullptr && raw.rest->live_thread != 0;
  if (raw.findings == nullptr && !is_blocked) return;
  // Every runtime lists its frames from the native ones, before any other has changed those.
  std::vector<runtimes::FrameList> own_lists;
  if (is_blocked) {
    const runtimes::WalkedThread thread = walked_thread(raw);
    findings_.stack_pointer = static_cast<uint32_t>(thread.stack_pointer);
    for (const auto& resident : runtimes_.in(stack_.pid)) {
      if (!resident->published) continue;
      own_lists.push_back(host_walk_.list_frames(*resident, thread, findings_.frame_ends));
    }
  }
  for (const runtimes::FrameList& list : is_blocked ? own_lists : raw.findings->lists) {
    // A list that was made by the layout of a program that has since been replaced matches none.
    for (const auto& resident : runtimes_.in(stack_.pid)) {
      if (!resident->has_identity(list.runtime)) continue;
      if (list.outcome == abi::RUNTIME_TOO_DEEP) stack_.ending = Ending::too_deep;
      resident->instance->take_hints(list.hints, space);
      if (list.frames.empty()) continue;
      insert_listed_frames(stack_, raw.kernel_frames.size(), list, *resident, space, findings_,
                           options_.show_dispatch, raw.time);
    }
  }
}

Ending StackBuilder::walk_user_stack(const process::Process& process, const RawStack& raw) {
  const process::AddressSpace& space = *process.space;
  addresses_.clear();
  findings_.keep_native_frames(0);
  if (raw.findings != nullptr) {
    findings_.stack_pointer = raw.findings->stack_pointer;
    findings_.frame_ends = raw.findings->frame_ends;
    findings_.notes = raw.findings->notes;
  }
  const process::Mapping* mapping = nullptr;
  for (const uint64_t frame : raw.user_frames) {
    const RuntimeAddress address(frame);
    if (mapping == nullptr || address < mapping->start || address >= mapping->end) {
      mapping = mapping_at(space, address, raw.time);
    }
    if (mapping == nullptr) {
      if (addresses_.empty()) add_user_frame(nullptr, address);
      if (raw.ending == Ending::is_32_bit) return raw.ending;
      return options_.unwind == unwind::Method::tables ? Ending::unknown_code
                                                       : Ending::no_frame_pointer;
    }
    addresses_.push_back(address);
    add_user_frame(mapping, address);
    // This frame is right, but the kernel stepped from it by the rules of what was here before.
    if (mapping->version > raw.view_version) return Ending::code_replaced;
  }
  if (raw.rest == nullptr) return raw.ending;

  CopiedMachine machine(raw, process, {system_, frame_info_, runtimes_, host_walk_}, findings_);
  const Ending ending = unwind::walk(raw.rest->registers, machine, options_.unwind, addresses_);
  for (const RuntimeAddress address : std::span(addresses_).subspan(raw.user_frames.size())) {
    add_user_frame(mapping_at(space, address, raw.time), address);
  }
  if (ending == Ending::stack_not_copied && machine.stopped_at_gap()) return Ending::page_absent;
  const bool was_cut = ending != Ending::complete && raw.ending == Ending::buffer_full;
  return was_cut ? Ending::buffer_full : ending;
}

void StackBuilder::add_user_frame(const process::Mapping* mapping, RuntimeAddress address) {
  if (mapping == nullptr || !mapping->file) {
    const auto kind = mapping != nullptr ? profile::FrameKind::jit : profile::FrameKind::native;
    stack_.frames.push_back({nullptr, address.value, kind});
    return;
  }
  stack_.frames.push_back({mapping->file.get(), mapping->address_of(address).value});
  if (std::ranges::find(stack_.files, mapping->file) == stack_.files.end()) {
    stack_.files.push_back(mapping->file);
  }
}

}  // namespace unspool::stacks
