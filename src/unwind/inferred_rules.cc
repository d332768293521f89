#include "unwind/inferred_rules.h"

#include <elf.h>

#include "elf/vdso.h"
#include "unwind/instructions.h"

namespace unspool::unwind {

InferredRules::InferredRules(const elf::File& file, Architecture architecture,
                             std::span<const AddressRange> gaps)
    : architecture_(architecture) {
  add_entry_point(file);
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const elf::Section* section = file.find_section(name)) add_stubs(file, *section);
  }
  for (const char* name : {".init", ".fini"}) {
    const elf::Section* section = file.find_section(name);
    if (section != nullptr && architecture == Architecture::x86_64)
      add_init_or_fini(file, *section);
  }
  if (architecture == Architecture::arm64 && file.path() == elf::kVdsoPath)
    add_vdso_sigreturn(file);
  for (const AddressRange gap : gaps) {
    if (const auto root = find_boost_fiber_root(architecture, file.read(gap.begin, gap.size()))) {
      // A return address is looked up by the byte before it.
      spans_.push_back({{gap.begin + *root - 1, gap.begin + *root}, Role::entry_point});
    }
  }
}

// Entry code has no branches, so it extends to the first instruction that does not fall through.
void InferredRules::add_entry_point(const elf::File& file) {
  constexpr uint64_t kLongest = 128;
  const ElfAddress entry = file.entry();
  const elf::Segment* segment = file.segment_at(entry);
  // Old linkers gave libraries an entry point, at whatever function came first. That function has
  // callers, so the entry point counts only in a file that can be run.
  const bool is_run = file.type() == ET_EXEC || file.find_segment(PT_INTERP) != nullptr ||
                      file.find_section(".init_array") == nullptr;
  if (entry.value == 0 || segment == nullptr || !is_run) return;
  const uint64_t available = segment->file_size - (entry - segment->address);
  const Bytes code = file.read(entry, std::min(kLongest, available));
  spans_.push_back({{entry, entry + entry_code_size(architecture_, code)}, Role::entry_point});
}

// Only a stub's jump gets a rule. Its lazy-binding path runs once, and is left to the user-space
// walk.
void InferredRules::add_stubs(const elf::File& file, const elf::Section& section) {
  if (architecture_ == Architecture::arm64) {
    // The PLT's header pushes registers, but the stubs after it leave the stack alone.
    const uint64_t header = section.name == ".plt" && file.find_segment(PT_DYNAMIC) ? 32 : 0;
    spans_.push_back({{section.address + header, section.address + section.size}, Role::stub});
    return;
  }
  const Bytes code = file.read(section);
  const size_t stride = section.name == ".plt.got" ? 8 : 16;
  for (size_t offset = 0; offset < code.size(); offset += stride) {
    if (const size_t size = stub_size(architecture_, ByteSpan(code).subspan(offset))) {
      spans_.push_back({{section.address + offset, section.address + offset + size}, Role::stub});
    }
  }
}

// glibc's crti.o and crtn.o only align the stack: sub $8,%rsp ... add $8,%rsp; ret.
void InferredRules::add_init_or_fini(const elf::File& file, const elf::Section& section) {
  constexpr std::string_view kPrologue = "\x48\x83\xec\x08";
  const Bytes code = file.read(section);
  const size_t prologue = as_text(code).find(kPrologue);
  if (prologue > 4 || !as_text(code).ends_with("\x48\x83\xc4\x08\xc3")) return;
  const ElfAddress body = section.address + prologue + kPrologue.size();
  const ElfAddress last = section.address + code.size() - 1;
  spans_.push_back({{section.address, body}, Role::stub});
  spans_.push_back({{body, last}, Role::one_word_frame});
  spans_.push_back({{last, last + 1}, Role::stub});
}

void InferredRules::add_vdso_sigreturn(const elf::File& file) {
  const elf::Section* text = file.find_section(".text");
  const Bytes code = text != nullptr ? file.read(*text) : Bytes();
  for (size_t offset = 4; offset < code.size(); offset += 4) {
    if (!is_sigreturn(architecture_, ByteSpan(code).subspan(offset))) continue;
    // The span starts one instruction early, because a signal handler's return address is looked up
    // by the byte before it.
    spans_.push_back({{text->address + offset - 4, text->address + offset + 12}, Role::sigreturn});
  }
}

std::vector<RuleSource::Function> InferredRules::functions() const {
  std::vector<Function> functions;
  functions.reserve(spans_.size());
  for (const Span& span : spans_) {
    functions.push_back({span.range, static_cast<uint32_t>(functions.size())});
  }
  return functions;
}

void InferredRules::visit_rows(uint32_t handle, RowVisitor visit) const {
  const Span& span = spans_[handle];
  FrameRules rules = span.role == Role::entry_point ? FrameRules::outermost(architecture_)
                                                    : FrameRules::at_entry(architecture_);
  if (span.role == Role::one_word_frame) rules.cfa_offset += 8;
  if (span.role == Role::sigreturn) rules.kind = FrameRules::Kind::sigreturn;
  visit(span.range, rules);
}

}  // namespace unspool::unwind
