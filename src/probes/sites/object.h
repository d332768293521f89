#pragma once

#include <array>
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
#include "machine/instructions.h"
#include "probes/types/registers.h"
#include "unwind/call_frame_info.h"

namespace unspool::probes {

using machine::decode_instructions;
using machine::Instruction;

class DebugInfo;
class Globals;

// An executable or library that may be probed. Each part of the file is read when first needed,
// without a lock, so an Object belongs to one thread. That is the caller's thread, except that the
// std::async worker of AllocatorSearch makes Objects of its own.
class Object {
 public:
  // What a jump through a stub or the global offset table leads to.
  struct Import {
    std::string name;                   // Empty if the function is in this object.
    std::optional<ElfAddress> address;  // The address of the function, or of its IFUNC resolver.
    bool is_resolver = false;
  };

  Object(elf::FilePtr file, elf::DebugFiles& debug_files);
  ~Object();

  const elf::FilePtr& file() const { return file_; }
  Architecture architecture() const;
  bool is_executable() const;
  // If this is true, a call is no place for a probe that we choose. Kernels have emulated a probed
  // call without pushing onto the shadow stack, which kills the program when the call returns.
  bool may_have_shadow_stack() const;

  std::array<const elf::SymbolTable*, 2> symbol_tables();

  // Returns the functions of every symbol table, or of Go's own table in a stripped file. They are
  // in order of address, and include aliases and duplicates.
  const std::vector<elf::Symbol>& functions();
  // Returns the symbols of functions() that begin at `start`.
  std::span<const elf::Symbol> symbols_at(ElfAddress start);
  const elf::Symbol* exported_function(std::string_view name);
  // Returns the functions that the linker folded together at `start`, or none if it folded nothing.
  std::vector<const elf::Symbol*> folded_at(ElfAddress start);
  // The symbol of the function around `address`; empty if it has none.
  std::string name_at(ElfAddress address);

  // The extent of the function around `address`, by its symbol or its unwind entry.
  std::optional<unwind::AddressRange> extent_at(ElfAddress address);
  // Decodes the instructions in `range`, stopping early at bytes that can't be decoded.
  std::vector<Instruction> decode(unwind::AddressRange range) const;
  bool is_code(ElfAddress address) const;

  std::optional<Import> import_at_stub(ElfAddress stub);
  std::optional<Import> import_at_slot(ElfAddress slot);
  // Returns the PLT stubs and global offset table entries through which this object's code calls
  // the imported `function`.
  std::vector<ElfAddress> stubs_and_slots_of(std::string_view function);
  // Every function that an IFUNC's resolver may choose. The resolver is read, never run.
  std::vector<ElfAddress> implementations(ElfAddress resolver);

  const unwind::CallFrameInfo& frames();
  std::optional<elf::GoFunction> go_function_at(ElfAddress address);
  // Whether this Go program passes arguments, and keeps the current goroutine, in registers. Go has
  // done so since 1.17 on x86-64, and since 1.18 on arm64.
  bool go_uses_registers();
  // Returns null if neither the file nor its debug file has DWARF.
  DebugInfo* debug_info();
  Globals& globals();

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
  std::optional<elf::SymbolTable> full_symbols_;
  std::optional<std::vector<elf::Symbol>> functions_;
  std::optional<std::vector<elf::PltStub>> stubs_;
  std::optional<std::map<ElfAddress, Import>> slots_;
  std::optional<std::optional<elf::GoTable>> go_table_;
  std::optional<bool> go_uses_registers_;
  std::optional<bool> linker_can_fold_;
  std::optional<unwind::CallFrameInfo> frames_;
  std::optional<std::unique_ptr<DebugInfo>> debug_info_;
  std::unique_ptr<Globals> globals_;
};

}  // namespace unspool::probes
