#include "capture/stack_builder.h"

#include <algorithm>

namespace unspool::capture {
namespace {

using unwind::Ending;

class CopiedMachine final : public unwind::Machine {
 public:
  CopiedMachine(const StackCopy& copy, const process::AddressSpace& space, FrameInfoCache& cache)
      : copy_(copy), space_(space), cache_(cache), next_hijacked_(copy.hijacked.used) {}

  std::optional<uint64_t> read_word(uint64_t address) override { return copy_.read_word(address); }

  unwind::Code code_at(RuntimeAddress address) override {
    using Kind = unwind::Code::Kind;
    const process::Mapping* mapping = space_.find(address);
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

 private:
  const StackCopy& copy_;
  const process::AddressSpace& space_;
  FrameInfoCache& cache_;
  uint32_t next_hijacked_;
};

}  // namespace

const Stack& StackBuilder::build(process::Process& process, const RawStack& raw) {
  stack_.pid = process.pid;
  stack_.thread_name = raw.thread_name;
  const bool names_process = raw.tid == process.pid || process.name.empty();
  stack_.process_name = names_process ? raw.thread_name : process.name;
  stack_.labels = processes_.labels_of(process);
  stack_.files.clear();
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
  stack_.finished_in_kernel = raw.rest == nullptr && (stack_.ending == Ending::complete ||
                                                      stack_.ending == Ending::too_deep);
  return stack_;
}

Ending StackBuilder::walk_user_stack(const process::Process& process, const RawStack& raw) {
  const process::AddressSpace& space = *process.space;
  addresses_.clear();
  const process::Mapping* mapping = nullptr;
  for (const uint64_t frame : raw.user_frames) {
    const RuntimeAddress address(frame);
    if (mapping == nullptr || address < mapping->start || address >= mapping->end) {
      mapping = space.find(address);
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

  CopiedMachine machine(*raw.rest, space, frame_info_);
  const Ending ending = unwind::walk(raw.rest->registers, machine, method_, addresses_);
  for (const RuntimeAddress address : std::span(addresses_).subspan(raw.user_frames.size())) {
    add_user_frame(space.find(address), address);
  }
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

}  // namespace unspool::capture
