#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "elf/debug_files.h"
#include "elf/go_table.h"
#include "elf/plt.h"
#include "elf/symbol_table.h"
#include "probes/sites/instructions.h"
#include "unwind/call_frame_info.h"

namespace unspool::probes {

class DebugInfo;

// An executable or library that may be probed. Each part of it is read when first needed.
class Object {
 public:
  // What a jump through a stub or the global offset table leads to.
  struct Import {
    std::string name;                   // Empty if it is this object's own.
    std::optional<ElfAddress> address;  // Of the function, or of its resolver.
    bool is_resolver = false;
  };

  Object(elf::FilePtr file, elf::DebugFiles& debug_files);
  ~Object();

  const elf::FilePtr& file() const { return file_; }
  Architecture architecture() const;

  // From every symbol table, or Go's own; in order of address, with aliases and repeats.
  const std::vector<elf::Symbol>& functions();
  // Those of functions() that begin at `start`.
  std::span<const elf::Symbol> symbols_at(ElfAddress start);
  const elf::Symbol* exported_function(std::string_view name);
  // The functions that the linker folded into the one at `start`; none if it stands alone.
  std::vector<const elf::Symbol*> folded_at(ElfAddress start);
  // The symbol of the function around `address`; empty if it has none.
  std::string name_at(ElfAddress address);

  // The extent of the function around `address`, by its symbol or its unwind entry.
  std::optional<unwind::AddressRange> extent_at(ElfAddress address);
  // Stops short of the range's end at bytes that are no instruction.
  std::vector<Instruction> decode(unwind::AddressRange range) const;
  bool is_code(ElfAddress address) const;

  std::optional<Import> import_at_stub(ElfAddress stub);
  std::optional<Import> import_at_slot(ElfAddress slot);
  // What this object's code calls, or calls through, to reach the function that it imports.
  std::vector<ElfAddress> stubs_and_slots_of(std::string_view function);
  // Every function that an IFUNC's resolver may choose. The resolver is read, never run.
  std::vector<ElfAddress> implementations(ElfAddress resolver);

  const unwind::CallFrameInfo& frames();
  std::optional<elf::GoFunction> go_function_at(ElfAddress address);
  // Whether Go passes arguments, and keeps the goroutine, in registers: since 1.17 or 1.18.
  bool go_uses_registers();
  // Null without DWARF.
  DebugInfo* debug_info();

 private:
  const elf::SymbolTable& dynamic_symbols();
  const elf::FilePtr& debug_file();
  const elf::GoTable* go_table();
  const std::vector<elf::PltStub>& stubs();
  const std::map<ElfAddress, Import>& slots();

  elf::FilePtr file_;
  elf::DebugFiles& debug_files_;
  std::optional<elf::FilePtr> debug_file_;
  std::optional<elf::SymbolTable> dynamic_symbols_;
  std::vector<elf::SymbolTable> tables_;
  std::optional<std::vector<elf::Symbol>> functions_;
  std::optional<std::vector<elf::PltStub>> stubs_;
  std::optional<std::map<ElfAddress, Import>> slots_;
  std::optional<std::optional<elf::GoTable>> go_table_;
  std::optional<bool> go_uses_registers_;
  std::optional<bool> linker_can_fold_;
  std::optional<unwind::CallFrameInfo> frames_;
  std::optional<std::unique_ptr<DebugInfo>> debug_info_;
};

}  // namespace unspool::probes
