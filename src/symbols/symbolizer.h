#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/log.h"
#include "elf/file.h"
#include "symbols/names.h"
#include "unspool/options.h"

namespace unspool::elf {
class DebugFiles;
}

namespace unspool::symbols {

using Options = SymbolOptions;
// Whether so many more bytes of symbols may be held. It may be called on several threads.
using HasRoom = std::function<bool(uint64_t bytes)>;

// Where an object's names come from.
struct Sources {
  std::vector<std::string> symbol_tables;  // Of ".symtab", ".dynsym" and ".gnu_debugdata".
  uint64_t symbols = 0;                    // Functions in them, without aliases.
  std::string debug_file;                  // The path of a separate one, if it was found.
  bool has_dwarf = false;
  std::string supplement;  // The path of the dwz file.
  std::string package;     // The path of the .dwp file.
  uint64_t go_functions = 0;
};

// The running kernel's own code, without modules and BPF programs.
struct KernelImage {
  std::string build_id;
  RuntimeAddress text_start;  // `_stext`
  RuntimeAddress text_end;
};

// Gives addresses their names. Nothing is read until it is needed, and what was read is kept for
// the next batch. May be used from any thread; different objects are named in parallel.
class Symbolizer {
 public:
  // Throws Error if a folder or file in `options` can't be read.
  Symbolizer(Options options, Log& log);
  ~Symbolizer();

  // A damaged file loses names, and nothing else. For a caller, pass its return address less one.
  Names name(const elf::FilePtr& file, std::span<const ElfAddress> addresses);
  // The function that a call names in the source, given its return address less one. Empty if
  // neither debug info nor a stub says.
  std::string callee_at(const elf::FilePtr& file, ElfAddress call);
  // This is quick, as it reads no debug info.
  std::optional<Extent> extent_at(const elf::FilePtr& file, ElfAddress address);
  // Those of the files that were compiled together with the code at `address`. Only DWARF 5 has
  // them, and GCC writes none.
  std::vector<SourceChecksum> checksums_at(const elf::FilePtr& file, ElfAddress address);
  Names name_kernel(std::span<const RuntimeAddress> addresses);
  // Each address's distance from `_stext`, or zero if it is outside the kernel's image.
  std::vector<uint64_t> kernel_offsets(std::span<const RuntimeAddress> addresses);
  // Names distances from `_stext` in the kernel with that build ID, from a vmlinux file or from
  // the running kernel; nothing if neither has that ID.
  std::optional<Names> name_kernel_offsets(const std::string& build_id,
                                           std::span<const uint64_t> offsets);

  // Takes the place of Options::is_short_of_memory; call it before naming. Room is then made for a
  // large object before it is read, and if there is still none, it is read while no other is.
  void limit_memory(HasRoom has_room);
  bool is_short_of_memory() const;
  // Forgets the least used objects while memory is short. Returns whether that was enough.
  bool make_room();

  // Drops what was read of `file`, and our hold on it.
  void forget(const elf::FilePtr& file);

  Sources sources(const elf::FilePtr& file);
  // The separate debug file of `file`; null if none was needed or found.
  elf::FilePtr debug_file(const elf::FilePtr& file);
  // Nothing, and a warning, if the kernel hides its addresses.
  std::optional<KernelImage> kernel_image();
  elf::DebugFiles& debug_files();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace unspool::symbols
