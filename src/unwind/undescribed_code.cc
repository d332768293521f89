#include "unwind/undescribed_code.h"

#include <algorithm>
#include <vector>

#include "unwind/call_frame_info.h"
#include "unwind/instructions.h"

namespace unspool::unwind {
namespace {

constexpr bool kIsX86 = kHostArchitecture == Architecture::x86_64;
// The C runtime's stubs, which keep at most one word on the stack, come to less than this.
constexpr uint64_t kMaxStubBytes = 320;

Bytes bytes_from(const MappedCode& code) {
  const elf::Segment* segment = code.info->file().segment_at(code.address);
  if (segment == nullptr) return {};
  const uint64_t available = segment->file_size - (code.address - segment->address);
  return code.info->file().read(code.address, std::min(kPatternBytes, available));
}

Bytes bytes_before(const MappedCode& code) {
  const elf::Segment* segment = code.info->file().segment_at(code.address - 1);
  if (segment == nullptr) return {};
  const uint64_t size = std::min(kPatternBytes, code.address - segment->address);
  return code.info->file().read(code.address - size, size);
}

bool is_in_plt(const MappedCode& code) {
  const elf::Section* plt = code.info->file().find_section(".plt");
  return plt != nullptr && code.address - plt->address < plt->size;
}

// If `code` is in a short gap between rules, and the gap starts with a system call, returns the
// address after that system call.
std::optional<ElfAddress> end_of_undescribed_system_call(MappedCode code) {
  const AddressRange gap = code.info->gap_at(code.address);
  code.address = gap.begin + (kIsX86 ? 2 : 4);
  if (gap.size() > kPatternBytes || !ends_in_system_call(kHostArchitecture, bytes_before(code))) {
    return std::nullopt;
  }
  return code.address;
}

// Whether `code` is in a short gap, after the instructions that set up a frame pointer. There is no
// other evidence for the frame of a function that was reached by a tail call, as V8's entry to its
// garbage collector is.
bool follows_frame_setup(const MappedCode& code) {
  const AddressRange gap = code.info->gap_at(code.address);
  if (!kIsX86 || gap.size() > kMaxStubBytes) return false;
  const Bytes before = code.info->file().read(gap.begin, code.address - gap.begin);
  const size_t setup = as_text(before).rfind("\x55\x48\x89\xe5");
  return setup != std::string_view::npos &&
         as_text(before).find('\xc3', setup) == std::string_view::npos;
}

// Says whether the function has reserved locals between `start` and `code`. That matters because
// unwritten locals hold the return addresses of earlier calls, which look just like live ones.
Locals locals_since(ElfAddress start, const MappedCode& code) {
  if (!kIsX86) return Locals::none;
  const uint64_t size = std::min(kMaxStubBytes, code.address - start);
  return locals_after(code.info->file().read(code.address - size, size));
}

// One guess at the frame's layout, with the return address that the guess implies.
struct Candidate {
  FrameRules rules;
  std::optional<uint64_t> return_address;
  bool needs_direct_call = false;
};

FrameRules with_words_pushed(int64_t words) {
  FrameRules rules = FrameRules::at_entry(kHostArchitecture);
  rules.cfa_offset += 8 * words;
  return rules;
}

// Returns the possible layouts of the frame, in order of preference. The order matters only when
// the call instructions before their return addresses do not single one out.
std::vector<Candidate> candidates(const MappedCode& code, const Registers& registers,
                                  Machine& machine) {
  const uint64_t sp = registers.value[abi::SP_REGISTER];
  const uint64_t fp = registers.get(abi::FP_REGISTER).value_or(0);
  const bool has_frame_record = fp >= sp && fp % 8 == 0;
  const bool is_plt = is_in_plt(code);
  const AddressRange gap = code.info->gap_at(code.address);
  const bool is_stub =
      is_plt || (gap.size() <= kMaxStubBytes && locals_since(gap.begin, code) == Locals::none);
  std::vector<Candidate> found;
  if (kIsX86) {
    // The ABI puts a return address eight bytes past a multiple of 16.
    const uint64_t first = sp % 16 == 8 ? 0 : 1;
    for (const uint64_t words : {first, first + 2}) {
      const uint64_t word = sp + (8 * words);
      if (has_frame_record && word > fp) break;
      found.push_back(
          {with_words_pushed(static_cast<int64_t>(words)), machine.read_word(word), !is_stub});
      if (!is_plt) break;  // Only lazy binding pushes two words.
    }
  } else if (registers.interrupted != 0) {
    const std::optional<uint64_t> link = registers.get(abi::ARM64_LR);
    const auto bare = [](std::optional<uint64_t> word) {
      return abi::without_signature(word.value_or(0));
    };
    const MappedCode linked = machine.code_at(RuntimeAddress(bare(link) - 1));
    const bool may_be_own_call = linked.info == code.info && gap.contains(linked.address);
    found.push_back({with_words_pushed(0), link, !is_stub || (may_be_own_call && !is_plt)});
    // Had the function made a call, the link register would point into this file. If it points
    // elsewhere, the function is a leaf, as the vDSO's functions are. A frame record is then the
    // leaf's own only if it holds the link register's address.
    if (linked.info != code.info &&
        !(has_frame_record && bare(machine.read_word(fp + 8)) == bare(link))) {
      found.push_back({with_words_pushed(0), link});
      found.back().rules.registers[abi::ARM64_SP] = {RegisterRule::Kind::undefined};
    }
  }
  if (has_frame_record) {
    found.push_back({FrameRules::with_frame_pointer(kHostArchitecture), machine.read_word(fp + 8)});
  }
  return found;
}

std::optional<FrameRules> best_candidate(const MappedCode& code, const Registers& registers,
                                         Machine& machine) {
  const AddressRange gap = code.info->gap_at(code.address);
  std::optional<FrameRules> plausible;
  std::optional<FrameRules> proven;
  ElfAddress nearest_entry;
  for (const Candidate& candidate : candidates(code, registers, machine)) {
    if (!candidate.return_address) continue;
    const RuntimeAddress return_address(abi::without_signature(*candidate.return_address));
    MappedCode caller = machine.code_at(return_address - 1);
    caller.address = caller.address + 1;
    bool could_lead_here =
        caller.kind == MappedCode::Kind::anonymous || caller.kind == MappedCode::Kind::claimed;
    if (caller.kind == MappedCode::Kind::file) {
      const std::optional<Call> call = trailing_call(kHostArchitecture, bytes_before(caller));
      could_lead_here = call || is_sigreturn(kHostArchitecture, bytes_from(caller));
      if (call && call->displacement) {
        MappedCode callee = caller;
        callee.address = caller.address + static_cast<uint64_t>(*call->displacement);
        const bool is_here = callee.info == code.info && gap.contains(callee.address);
        const bool is_by_frame_pointer = candidate.rules.cfa_register == abi::FP_REGISTER;
        // Of the functions that the candidates' calls lead to, `code` belongs to the last one that
        // starts at or before it.
        if (is_here && callee.address <= code.address && callee.address > nearest_entry &&
            (is_by_frame_pointer || locals_since(callee.address, code) != Locals::held)) {
          nearest_entry = callee.address;
          proven = candidate.rules;
        }
        could_lead_here = is_here || stub_size(kHostArchitecture, bytes_from(callee)) > 0 ||
                          (is_by_frame_pointer && follows_frame_setup(code));
      }
    }
    if (could_lead_here && !candidate.needs_direct_call && !plausible) plausible = candidate.rules;
  }
  return proven ? proven : plausible;
}

}  // namespace

std::optional<FrameRules> deduce_rules(const MappedCode& code, const Registers& registers,
                                       Machine& machine) {
  MappedCode next = code;  // The next instruction to run in this frame.
  next.address = code.address + (registers.pc() - registers.lookup_address());
  const Bytes upcoming = bytes_from(next);
  if (is_sigreturn(kHostArchitecture, upcoming)) {
    FrameRules rules = FrameRules::at_entry(kHostArchitecture);
    rules.kind = FrameRules::Kind::sigreturn;
    return rules;
  }

  if (registers.interrupted == 0) {
    // No call returns to the start of a function, so makecontext forged this return address, at a
    // fiber's root.
    const std::optional<AddressRange> function = code.info->function_at(next.address);
    if (function && !trailing_call(kHostArchitecture, bytes_before(next))) {
      return FrameRules::outermost(kHostArchitecture);
    }
  } else if (is_outside_frame(kHostArchitecture, upcoming) ||
             code.info->exports_function_at(code.address)) {
    return FrameRules::at_entry(kHostArchitecture);
  } else if (const auto after_call = end_of_undescribed_system_call(code)) {
    // clone() leaves its system call undescribed because two threads return from it. The result is
    // zero in the new thread, which has no callers.
    if (code.address >= *after_call && registers.get(0) == 0) {
      return FrameRules::outermost(kHostArchitecture);
    }
    return code.info->rules_at(code.info->gap_at(code.address).begin - 1);
  } else if (const auto before = code.info->rules_at(code.address - 1);
             before && ends_in_system_call(kHostArchitecture, bytes_before(next))) {
    return before;  // The thread is in a system call that is its function's last instruction.
  } else if (kIsX86 && as_text(bytes_before(next)).ends_with('\x55') &&
             as_text(upcoming).starts_with("\x48\x89\xe5")) {
    return with_words_pushed(1);  // Between push %rbp and mov %rsp,%rbp.
  }
  return best_candidate(code, registers, machine);
}

}  // namespace unspool::unwind
