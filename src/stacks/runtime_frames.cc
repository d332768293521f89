#include "stacks/runtime_frames.h"

#include <set>
#include <vector>

#include "runtimes/weave.h"

namespace unspool::stacks {
namespace {

using runtimes::Role;

// Returns a frame for some code, which the stack then keeps alive.
Frame keep(Stack& stack, runtimes::CodeFrame named) {
  const Frame frame{.address = named.position, .kind = named.kind, .code = named.code.get()};
  if (stack.codes.empty() || stack.codes.back() != named.code) {
    stack.codes.push_back(std::move(named.code));
  }
  return frame;
}

void identify(Stack& stack, Frame& frame, RuntimeAddress address, const abi::runtime_frame* note,
              const process::Process& process, runtimes::Instances& instances, uint64_t time) {
  const process::Mapping* mapping = process.space->find(address);
  runtimes::Resident* claimant =
      mapping != nullptr ? instances.claimant(process.pid, *mapping, address) : nullptr;
  if (claimant == nullptr) return;
  runtimes::CodeFrame named = claimant->instance->identify(address, note, time);
  if (named.code) frame = keep(stack, std::move(named));
}

bool is_unnamed_generated_code(const Frame& frame) {
  return frame.kind == profile::FrameKind::jit && frame.code == nullptr;
}

Role role_of(const Frame& frame, runtimes::Resident& resident, const process::AddressSpace& space) {
  if (frame.code != nullptr) return Role::unrelated;  // Another runtime has named it.
  if (frame.file == nullptr) {
    const process::Mapping* mapping = space.find(RuntimeAddress(frame.address));
    return mapping != nullptr ? resident.instance->role_of_generated_code(*mapping)
                              : Role::unrelated;
  }
  const process::MappedFilePtr& own = resident.mapping.file;
  if (!own || frame.file->identity != own->identity) return Role::unrelated;
  return resident.instance->role_of(ElfAddress(frame.address));
}

}  // namespace

void revise_walked_frames(Stack& stack, size_t first, std::span<const RuntimeAddress> addresses,
                          runtimes::Findings& findings, const process::Process& process,
                          runtimes::Instances& instances, uint64_t time) {
  std::set<size_t, std::greater<>> hidden;
  for (const auto& resident : instances.in(process.pid)) {
    for (const size_t index :
         resident->instance->frames_to_hide(addresses, findings.notes, *process.space, time)) {
      hidden.insert(index);
    }
  }
  for (const abi::runtime_frame& note : findings.notes) {
    if (note.anchor >= addresses.size()) break;
    identify(stack, stack.frames[first + note.anchor], addresses[note.anchor], &note, process,
             instances, time);
  }
  std::vector<uint32_t>& ends = findings.frame_ends;
  for (const size_t index : hidden) {
    if (stack.frames.size() == first + 1) break;  // A stack with no frame would say nothing.
    stack.frames.erase(stack.frames.begin() + static_cast<ptrdiff_t>(first + index));
    if (index < ends.size()) ends.erase(ends.begin() + static_cast<ptrdiff_t>(index));
  }
}

void insert_listed_frames(Stack& stack, size_t first, const runtimes::FrameList& list,
                          runtimes::Resident& resident, const process::AddressSpace& space,
                          runtimes::Findings& findings, bool show_dispatch, uint64_t time) {
  const std::span user = std::span(stack.frames).subspan(first);
  const std::vector natives(user.begin(), user.end());
  std::vector<runtimes::RoleAndEnd> roles;
  roles.reserve(natives.size());
  uint32_t end = 0;
  for (const Frame& frame : natives) {
    if (roles.size() < findings.frame_ends.size()) end = findings.frame_ends[roles.size()];
    roles.push_back({role_of(frame, resident, space), end});
  }

  stack.frames.resize(first);
  findings.frame_ends.clear();
  end = findings.stack_pointer;
  for (const auto [is_interpreted, index, runner] :
       runtimes::weave(list, findings.stack_pointer, roles, show_dispatch)) {
    if (!is_interpreted) {
      stack.frames.push_back(natives[index]);
      end = roles[index].end;
    } else if (const runtimes::Code* code = resident.functions.get(list.frames[index].function)) {
      runtimes::ListedFrame listed{*code, static_cast<uint32_t>(list.frames[index].position),
                                   std::nullopt, runner == 0};
      if (is_unnamed_generated_code(natives[runner])) {
        listed.generated_code = RuntimeAddress(natives[runner].address);
      }
      if (index + 1 < list.frames.size() &&
          list.frames[index + 1].anchor != abi::ANCHOR_END_OF_CHAIN) {
        listed.caller = resident.functions.get(list.frames[index + 1].function);
        listed.caller_position = static_cast<uint32_t>(list.frames[index + 1].position);
      }
      auto [frame, callee] = resident.instance->locate(listed, time);
      if (callee.code) stack.frames.push_back(keep(stack, std::move(callee)));
      if (frame.code) stack.frames.push_back(keep(stack, std::move(frame)));
    }
    findings.frame_ends.resize(stack.frames.size() - first, end);
  }
}

void identify_generated_frames(Stack& stack, size_t first, const process::Process& process,
                               runtimes::Instances& instances, uint64_t time) {
  for (Frame& frame : std::span(stack.frames).subspan(first)) {
    if (!is_unnamed_generated_code(frame)) continue;
    const RuntimeAddress address(frame.address);
    for (const auto& resident : instances.in(process.pid)) {
      if (frame.code != nullptr || role_of(frame, *resident, *process.space) == Role::unrelated)
        continue;
      runtimes::CodeFrame named = resident->instance->identify(address, nullptr, time);
      if (named.code) frame = keep(stack, std::move(named));
    }
    if (frame.code == nullptr) identify(stack, frame, address, nullptr, process, instances, time);
  }
}

}  // namespace unspool::stacks
