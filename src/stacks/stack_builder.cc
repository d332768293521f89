#include "stacks/stack_builder.h"

#include <algorithm>

#include "base/file.h"
#include "stacks/runtime_frames.h"

namespace unspool::stacks {
namespace {

using unwind::Ending;

// Null also if other code may have been there at that time.
const process::Mapping* mapping_at(const process::AddressSpace& space, RuntimeAddress address,
                                   uint64_t time) {
  const process::Mapping* mapping = space.find(address);
  return mapping != nullptr && time >= mapping->doubtful_until ? mapping : nullptr;
}

class CopiedMachine final : public unwind::Machine {
 public:
  CopiedMachine(const RawStack& raw, const process::Process& process, FrameInfoCache& cache,
                runtimes::Jits& jits, std::vector<uint32_t>& frame_ends)
      : copy_(*raw.rest),
        process_(process),
        time_(raw.time),
        cache_(cache),
        jits_(jits),
        frame_ends_(frame_ends),
        next_hijacked_(copy_.hijacked.used) {}

  std::optional<uint64_t> read_word(uint64_t address) override {
    const std::optional<uint64_t> word = copy_.read_word(address);
    if (!word) last_missed_ = address;
    return word;
  }

  bool stopped_at_gap() const { return copy_.is_in_gap(last_missed_); }

  unwind::MappedCode code_at(RuntimeAddress address) override {
    using Kind = unwind::MappedCode::Kind;
    const process::Mapping* mapping = mapping_at(*process_.space, address, time_);
    if (mapping == nullptr) return {};
    if (!mapping->file) return {Kind::anonymous};
    if (!mapping->file->elf) return {Kind::unreadable_file};
    return {Kind::file, cache_.get(*mapping->file).get(), mapping->address_of(address)};
  }

  uint64_t original_return_address(uint64_t found) override {
    const abi::hijacked_returns& hijacked = copy_.hijacked;
    if (found != hijacked.trampoline || next_hijacked_ >= hijacked.count) return found;
    return abi::without_signature(hijacked.original[next_hijacked_++ % abi::MAX_HIJACKED_RETURNS]);
  }

  abi::go_stacks go_stacks() override { return copy_.go; }

  const unwind::FrameRules* generated_rules_at(RuntimeAddress address) override {
    const runtimes::jit::Function* function = jits_.of(process_.pid).find(address.value, time_);
    rules_ = function != nullptr ? function->rules_at(address.value) : std::nullopt;
    return rules_ ? &*rules_ : nullptr;
  }

  void on_frame_end(size_t frame, uint64_t address) override {
    frame_ends_.resize(frame);
    frame_ends_.push_back(static_cast<uint32_t>(address));
  }

 private:
  const StackCopy& copy_;
  const process::Process& process_;
  uint64_t time_;
  FrameInfoCache& cache_;
  runtimes::Jits& jits_;
  std::vector<uint32_t>& frame_ends_;
  std::optional<unwind::FrameRules> rules_;
  uint32_t next_hijacked_;
  uint64_t last_missed_ = 0;
};

// The kernel's own unwinder stops here, and does not say whether there were more.
size_t most_kernel_frames() {
  const uint64_t allowed =
      try_read_number("/proc/sys/kernel/perf_event_max_stack").value_or(abi::MAX_KERNEL_FRAMES);
  return std::clamp<uint64_t>(allowed, 1, abi::MAX_KERNEL_FRAMES);
}

}  // namespace

StackBuilder::StackBuilder(const Options& options, process::ProcessTable& processes,
                           FrameInfoCache& frame_info, runtimes::Runtimes& runtimes)
    : method_(options.unwind),
      most_kernel_frames_(most_kernel_frames()),
      processes_(processes),
      frame_info_(frame_info),
      runtimes_(runtimes) {}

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
  add_interpreted_frames(raw);
  if (raw.kernel_frames.size() == most_kernel_frames_ && !unwind::truncation_of(stack_.ending)) {
    stack_.ending = Ending::kernel_too_deep;
  }
  link_generated_frames(stack_, raw.kernel_frames.size(), runtimes_.jits, raw.time);
  if (!stack_.codes.empty() && runtimes_.jits.has_unwind_rules(process.pid)) {
    processes_.on_jit_rules(process);
  }
  return stack_;
}

void StackBuilder::add_interpreted_frames(const RawStack& raw) {
  runtimes::Interpreters& interpreters = runtimes_.interpreters;
  const bool is_resting = raw.rest != nullptr && raw.rest->live_thread != 0;
  if ((raw.interpreted == nullptr && !is_resting) || !interpreters.runs_in(stack_.pid)) return;
  const size_t first = raw.kernel_frames.size();
  const auto natives = native_frames(stack_, first, frame_ends_);
  runtimes::Walk own;
  if (is_resting) {
    const uint64_t sp = raw.rest->registers.value[abi::SP_REGISTER];
    own = interpreters.walk(stack_.pid, {raw.tid, raw.rest->thread_pointer, sp}, natives);
  }
  const runtimes::Walk& walk = is_resting ? own : *raw.interpreted;
  insert_interpreted_frames(stack_, first, interpreters.mix(stack_.pid, walk, natives));
  if (walk.outcome == abi::RUNTIME_TOO_DEEP) stack_.ending = Ending::too_deep;
}

Ending StackBuilder::walk_user_stack(const process::Process& process, const RawStack& raw) {
  const process::AddressSpace& space = *process.space;
  addresses_.clear();
  frame_ends_.clear();
  if (raw.interpreted != nullptr) frame_ends_ = raw.interpreted->frame_ends;
  const process::Mapping* mapping = nullptr;
  for (const uint64_t frame : raw.user_frames) {
    const RuntimeAddress address(frame);
    if (mapping == nullptr || address < mapping->start || address >= mapping->end) {
      mapping = mapping_at(space, address, raw.time);
    }
    if (mapping == nullptr) {
      if (addresses_.empty()) add_user_frame(nullptr, address);
      if (raw.ending == Ending::is_32_bit) return raw.ending;
      return method_ == unwind::Method::tables ? Ending::unknown_code : Ending::no_frame_pointer;
    }
    addresses_.push_back(address);
    add_user_frame(mapping, address);
    // This frame is right, but the kernel stepped from it by the rules of what was here before.
    if (mapping->version > raw.view_version) return Ending::code_replaced;
  }
  if (raw.rest == nullptr) return raw.ending;

  CopiedMachine machine(raw, process, frame_info_, runtimes_.jits, frame_ends_);
  const Ending ending = unwind::walk(raw.rest->registers, machine, method_, addresses_);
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
