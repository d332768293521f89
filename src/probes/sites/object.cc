#include "probes/sites/object.h"

#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/units.h"
#include "elf/dynamic.h"
#include "probes/sites/globals.h"
#include "probes/types/debug_info.h"
#include "symbols/folding.h"
#include "symbols/symbol_index.h"

namespace unspool::probes {
namespace {

constexpr uint64_t kMaxFunctionSize = 16 * kMiB;

}  // namespace

Object::Object(elf::FilePtr file, elf::DebugFiles& debug_files)
    : file_(std::move(file)), debug_files_(debug_files) {}
Object::~Object() = default;

Architecture Object::architecture() const { return unwind::architecture_of(*file_); }

const elf::FilePtr& Object::debug_file() {
  if (!debug_file_)
    debug_file_ = elf::has_dwarf(*file_) ? file_ : debug_files_.find_debug_file(*file_);
  return *debug_file_;
}

const elf::SymbolTable& Object::dynamic_symbols() {
  if (!dynamic_symbols_) dynamic_symbols_ = elf::SymbolTable::read_dynamic(*file_);
  return *dynamic_symbols_;
}

const elf::GoTable* Object::go_table() {
  if (!go_table_) go_table_.emplace(elf::GoTable::read(*file_));
  return *go_table_ ? &**go_table_ : nullptr;
}

bool Object::is_executable() const {
  // Linkers leave room for a debugger's pointer in executables alone.
  const elf::DynamicSection dynamic(*file_);
  return file_->find_segment(PT_DYNAMIC) == nullptr || dynamic.find(DT_DEBUG).has_value();
}

bool Object::may_have_shadow_stack() const {
#ifdef SYS_arch_prctl
  constexpr int kShadowStackStatus = 0x5005;
  uint64_t status = 0;
  const elf::Section* section = file_->find_section(".note.gnu.property");
  if (section == nullptr || syscall(SYS_arch_prctl, kShadowStackStatus, &status) != 0) return false;
  const Bytes notes = file_->read(*section);
  for (size_t at = 0; at + 12 <= notes.size(); at += 8) {
    if (number_at<uint32_t>(notes, at) == GNU_PROPERTY_X86_FEATURE_1_AND)
      return (number_at<uint32_t>(notes, at + 8) & GNU_PROPERTY_X86_FEATURE_1_SHSTK) != 0;
  }
#endif
  return false;
}

std::array<const elf::SymbolTable*, 2> Object::symbol_tables() {
  if (!full_symbols_) {
    elf::SymbolTable full = elf::SymbolTable::read_full(*file_);
    if (full.empty() && debug_file()) full = elf::SymbolTable::read_full(*debug_file());
    if (const elf::FilePtr mini = full.empty() ? elf::read_mini_debug_info(*file_) : nullptr) {
      full = elf::SymbolTable::read_full(*mini);
    }
    full_symbols_ = std::move(full);
  }
  return {&dynamic_symbols(), &*full_symbols_};
}

const std::vector<elf::Symbol>& Object::functions() {
  if (functions_) return *functions_;
  const bool is_stripped = symbol_tables().back()->empty();
  std::vector<elf::Symbol>& list = functions_.emplace();
  for (const elf::SymbolTable* table : symbol_tables()) {
    std::ranges::copy_if(*table, std::back_inserter(list), [&](const elf::Symbol& symbol) {
      return symbol.is_function() && is_code(symbol.address);
    });
  }
  for (size_t i = 0; is_stripped && go_table() != nullptr && i < go_table()->size(); ++i) {
    const elf::GoFunction function = go_table()->function(i);
    if (!is_code(function.entry) || function.end < function.entry) continue;
    list.push_back({.name = function.name,
                    .address = function.entry,
                    .size = function.end - function.entry,
                    .section = SHN_ABS,
                    .type = STT_FUNC,
                    .binding = STB_GLOBAL});
  }
  std::ranges::stable_sort(list, {}, &elf::Symbol::address);
  return list;
}

const elf::Symbol* Object::exported_function(std::string_view name) {
  const elf::Symbol* symbol = dynamic_symbols().find(name);
  return symbol != nullptr && symbol->is_function() ? symbol : nullptr;
}

std::span<const elf::Symbol> Object::symbols_at(ElfAddress start) {
  return std::ranges::equal_range(functions(), start, {}, &elf::Symbol::address);
}

std::vector<const elf::Symbol*> Object::folded_at(ElfAddress start) {
  if (!linker_can_fold_) linker_can_fold_ = symbols::linker_can_fold(*file_, debug_file().get());
  std::vector<const elf::Symbol*> aliases;
  for (const elf::Symbol& symbol : symbols_at(start)) aliases.push_back(&symbol);
  return symbols::folded_functions(aliases, *linker_can_fold_);
}

std::string Object::name_at(ElfAddress address) {
  const auto extent = extent_at(address);
  const auto aliases = symbols_at(extent ? extent->begin : address);
  const auto best = std::ranges::min_element(aliases, symbols::is_better_alias);
  return best != aliases.end() ? std::string(best->name) : "";
}

bool Object::is_code(ElfAddress address) const {
  const elf::Segment* segment = file_->segment_at(address);
  return segment != nullptr && (segment->flags & PF_X) != 0;
}

std::optional<unwind::AddressRange> Object::extent_at(ElfAddress address) {
  const std::vector<elf::Symbol>& list = functions();
  const auto after = std::ranges::upper_bound(list, address, {}, &elf::Symbol::address);
  for (auto symbol = std::make_reverse_iterator(after);
       symbol != list.rend() && symbol->address == std::prev(after)->address; ++symbol) {
    if (address - symbol->address < symbol->size)
      return unwind::AddressRange{symbol->address, symbol->address + symbol->size};
  }
  return frames().function_at(address);
}

std::vector<Instruction> Object::decode(unwind::AddressRange range) const {
  return decode_instructions(architecture(),
                             file_->read(range.begin, std::min(range.size(), kMaxFunctionSize)),
                             range.begin);
}

const std::vector<elf::PltStub>& Object::stubs() {
  if (!stubs_) stubs_ = elf::find_plt_stubs(*file_, dynamic_symbols());
  return *stubs_;
}

std::optional<Object::Import> Object::import_at_stub(ElfAddress stub) {
  const auto found = std::ranges::find(stubs(), stub, &elf::PltStub::address);
  if (found == stubs().end()) return std::nullopt;
  if (found->target.empty()) return Import{.address = found->resolver, .is_resolver = true};
  return Import{.name = std::string(found->target)};
}

// Maps each relocated entry of the global offset table to its target. A pointer anywhere else is a
// variable, which the program may change, so it is left out.
const std::map<ElfAddress, Object::Import>& Object::slots() {
  if (slots_) return *slots_;
  std::map<ElfAddress, Import>& slots = slots_.emplace();
  const elf::Section* table = file_->find_section(".got");
  if (table == nullptr) return slots;
  const elf::DynamicSection dynamic(*file_);
  const auto symbols = dynamic_symbols().symbols();
  for (const Elf64_Rela& relocation : elf::read_relocations(*file_, dynamic, DT_RELA, DT_RELASZ)) {
    const ElfAddress slot(relocation.r_offset);
    if (slot < table->address || slot - table->address >= table->size) continue;
    const uint64_t index = ELF64_R_SYM(relocation.r_info);
    const uint64_t type = ELF64_R_TYPE(relocation.r_info);
    if (index == 0) {
      slots[slot] = {.address = ElfAddress(static_cast<uint64_t>(relocation.r_addend)),
                     .is_resolver = type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE};
    } else if (index < symbols.size()) {
      slots[slot] = {.name = std::string(symbols[index].name)};
    }
  }
  return slots;
}

std::optional<Object::Import> Object::import_at_slot(ElfAddress slot) {
  const auto found = slots().find(slot);
  return found != slots().end() ? std::optional(found->second) : std::nullopt;
}

std::vector<ElfAddress> Object::stubs_and_slots_of(std::string_view function) {
  std::vector<ElfAddress> found;
  for (const elf::PltStub& stub : stubs()) {
    if (stub.target == function) found.push_back(stub.address);
  }
  for (const auto& [slot, import] : slots()) {
    if (import.name == function) found.push_back(slot);
  }
  return found;
}

std::vector<ElfAddress> Object::implementations(ElfAddress resolver) {
  std::vector<ElfAddress> found;
  const auto extent = extent_at(resolver);
  for (const Instruction& instruction : extent ? decode(*extent) : std::vector<Instruction>()) {
    if (!instruction.reference || instruction.flow != Instruction::Flow::next ||
        !is_code(*instruction.reference))
      continue;
    const auto chosen = extent_at(*instruction.reference);
    if (chosen && chosen->begin == *instruction.reference) found.push_back(chosen->begin);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

const unwind::CallFrameInfo& Object::frames() {
  if (!frames_) frames_.emplace(file_);
  return *frames_;
}

std::optional<elf::GoFunction> Object::go_function_at(ElfAddress address) {
  auto function = go_table() != nullptr ? go_table()->find(address) : std::nullopt;
  // A function without a table of stack sizes is C that was linked into the Go program.
  if (function && go_table()->stack_runs(*function).empty()) return std::nullopt;
  return function;
}

bool Object::go_uses_registers() {
  if (!go_uses_registers_) {
    const auto main = std::ranges::find(functions(), "runtime.main", &elf::Symbol::name);
    go_uses_registers_ = main != functions().end() &&
                         std::ranges::any_of(decode({main->address, main->address + 32}),
                                             &Instruction::reads_go_stack_limit);
  }
  return *go_uses_registers_;
}

DebugInfo* Object::debug_info() {
  if (!debug_info_) {
    const bool has_dwarf = debug_file() && elf::has_dwarf(*debug_file());
    debug_info_ = has_dwarf ? std::make_unique<DebugInfo>(*debug_file(), debug_files_) : nullptr;
  }
  return debug_info_->get();
}

Globals& Object::globals() {
  if (!globals_) globals_ = std::make_unique<Globals>(*this);
  return *globals_;
}

}  // namespace unspool::probes
