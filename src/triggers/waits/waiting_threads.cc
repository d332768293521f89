#include "triggers/waits/waiting_threads.h"

#include <bpf/bpf.h>

#include <cstring>

#include "base/error.h"
#include "bpf/hash.h"

namespace unspool::triggers {
namespace {

using unwind::Ending;

UniqueFd open_iterator(const kernel::BpfObject& bpf) {
  const UniqueFd link(
      bpf_link_create(bpf.program_fd("find_waiting_thread"), 0, BPF_TRACE_ITER, nullptr));
  UniqueFd iterator(link ? bpf_iter_create(link.get()) : -1);
  if (!iterator) throw Error::from_errno("can't look for threads that are already blocked");
  return iterator;
}

bool read_next(const UniqueFd& iterator, abi::waiting_thread& thread) {
  for (std::span left(reinterpret_cast<uint8_t*>(&thread), sizeof thread); !left.empty();) {
    const ssize_t count = read(iterator.get(), left.data(), left.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count <= 0) return false;
    left = left.subspan(static_cast<size_t>(count));
  }
  return true;
}

bool is_still_waiting(const kernel::BpfObject& bpf, const abi::waiting_thread& thread) {
  abi::wait wait{};
  return bpf_map_lookup_elem(bpf.map_fd("waits"), &thread.task, &wait) == 0 && wait.since != 0 &&
         wait.stack == thread.wait.stack;
}

const stacks::Stack& stack_of(const abi::waiting_thread& thread, const kernel::BpfObject& bpf,
                              Workspace& workspace) {
  process::Process& process = workspace.processes.get(thread.wait.pid);
  stacks::RawStack raw{.tid = thread.wait.tid,
                       .thread_name = {thread.comm, strnlen(thread.comm, sizeof thread.comm)},
                       .kernel_frames = {thread.kernel_frames, thread.kernel_frame_count},
                       .ending = Ending::no_user_stack,
                       .time = thread.wait.since};
  if (thread.outcome == abi::WALK_NO_USER_STACK) return workspace.stack_builder.build(process, raw);

  if (thread.outcome == abi::WALK_HANDED_OFF) {
    const stacks::StackCopy copy{.registers = unwind::Registers(thread.registers),
                                 .live_thread = thread.wait.tid,
                                 .thread_pointer = thread.thread_pointer};
    raw.rest = &copy;
    const stacks::Stack& stack = workspace.stack_builder.build(process, raw);
    // If the thread ran while we read its memory, the walk may have mixed two different stacks.
    if (is_still_waiting(bpf, thread)) return stack;
    raw.rest = nullptr;
  }
  raw.user_frames = {&thread.registers.value[abi::PC_REGISTER], 1};
  raw.ending = thread.outcome == abi::WALK_32_BIT ? Ending::is_32_bit : Ending::stack_not_copied;
  return workspace.stack_builder.build(process, raw);
}

void define_stack_of(const abi::waiting_thread& thread, const kernel::BpfObject& bpf,
                     Workspace& workspace) {
  const abi::wait& wait = thread.wait;
  const stacks::Stack& stack = stack_of(thread, bpf, workspace);
  stacks::ContextPtr context =
      workspace.contexts.of_thread(wait.pid, {wait.tid, thread.thread_pointer}, thread.registers);
  if (!context || !is_still_waiting(bpf, thread)) return workspace.stacks.define(wait.stack, stack);
  const uint64_t bare_key = abi::mix(wait.stack, 0) << 1;
  workspace.stacks.define(bare_key, stack);
  workspace.stacks.define_in_context(wait.stack, bare_key, std::move(context));
}

}  // namespace

std::vector<abi::waiting_thread> define_stacks_of_waiting_threads(const kernel::BpfObject& bpf,
                                                                  Workspace& workspace) {
  // Reading the iterator is what begins the waits. Walking is slow, so read every thread before
  // walking any stack.
  const UniqueFd iterator = open_iterator(bpf);
  std::vector<abi::waiting_thread> threads;
  for (abi::waiting_thread thread{}; read_next(iterator, thread);) threads.push_back(thread);
  for (const abi::waiting_thread& thread : threads) {
    define_stack_of(thread, bpf, workspace);
  }
  return threads;
}

}  // namespace unspool::triggers
