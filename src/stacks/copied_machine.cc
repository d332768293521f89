#include "stacks/copied_machine.h"

#include <span>
#include <vector>

namespace unspool::stacks {

const process::Mapping* mapping_at(const process::AddressSpace& space, RuntimeAddress address,
                                   uint64_t time) {
  const process::Mapping* mapping = space.find(address);
  return mapping != nullptr && time >= mapping->doubtful_until ? mapping : nullptr;
}

runtimes::WalkedThread walked_thread(const RawStack& raw) {
  return {raw.tid, raw.rest->thread_pointer, raw.rest->registers.value[abi::SP_REGISTER]};
}

CopiedMachine::CopiedMachine(const RawStack& raw, const process::Process& process, Sources sources,
                             runtimes::Findings& findings)
    : raw_(raw),
      copy_(*raw.rest),
      process_(process),
      sources_(sources),
      findings_(findings),
      next_hijacked_(copy_.hijacked.used) {
  // The kernel may have walked further than it reports, and then started the hand-off afresh.
  std::erase_if(findings.notes,
                [&](const auto& note) { return note.anchor >= raw.user_frames.size(); });
}

std::optional<uint64_t> CopiedMachine::read_word(uint64_t address) {
  if (const std::optional<uint64_t> copied = copy_.read_word(address)) return copied;
  uint64_t word = 0;
  const std::span out(reinterpret_cast<uint8_t*>(&word), sizeof word);
  if (copy_.live_thread != 0 &&
      sources_.system.read_memory(copy_.live_thread, RuntimeAddress(address), out) == sizeof word) {
    return word;
  }
  last_missed_ = address;
  return std::nullopt;
}

unwind::MappedCode CopiedMachine::code_at(RuntimeAddress address) {
  using Kind = unwind::MappedCode::Kind;
  const process::Mapping* mapping = mapping_at(*process_.space, address, raw_.time);
  if (mapping == nullptr) return {};
  if (sources_.runtimes.claimant(process_.pid, *mapping, address) != nullptr)
    return {Kind::claimed};
  if (!mapping->file) return {Kind::anonymous};
  if (!mapping->file->elf) return {Kind::unreadable_file};
  return {Kind::file, sources_.frame_info.get(*mapping->file).get(), mapping->address_of(address)};
}

uint64_t CopiedMachine::original_return_address(uint64_t found) {
  const abi::hijacked_returns& hijacked = copy_.hijacked;
  if (found != hijacked.trampoline || next_hijacked_ >= hijacked.count) return found;
  return abi::without_signature(hijacked.original[next_hijacked_++ % abi::MAX_HIJACKED_RETURNS]);
}

// code_at() must have said that the address is claimed.
runtimes::Resident* CopiedMachine::claimant_of(RuntimeAddress address) const {
  return sources_.runtimes.claimant(process_.pid, *process_.space->find(address), address);
}

const unwind::FrameRules* CopiedMachine::runtime_rules_at(RuntimeAddress address) {
  rules_ = claimant_of(address)->instance->rules_at(address, raw_.time);
  return rules_ ? &*rules_ : nullptr;
}

std::optional<unwind::Ending> CopiedMachine::step_by_runtime(size_t frame,
                                                             unwind::Registers& registers) {
  findings_.keep_native_frames(frame);
  const runtimes::Resident& claimant = *claimant_of(registers.lookup_address());
  last_missed_ = 0;
  const abi::walk_outcome outcome =
      sources_.host_walk.step(claimant, *process_.space->find(registers.lookup_address()),
                              walked_thread(raw_), frame, registers, *this, findings_);
  if (outcome == abi::WALK_GOES_ON) return std::nullopt;
  if (outcome == abi::WALK_COMPLETE) return unwind::Ending::complete;
  return claimant.instance->why_stuck(last_missed_ != 0);
}

void CopiedMachine::on_frame_end(size_t frame, uint64_t address) {
  findings_.keep_native_frames(frame + 1);
  findings_.frame_ends.resize(frame);
  findings_.frame_ends.push_back(static_cast<uint32_t>(address));
}

}  // namespace unspool::stacks
