#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "elf/debug_files.h"
#include "symbols/kernel_lookup.h"
#include "symbols/kernel_symbols.h"
#include "symbols/object_namer.h"
#include "symbols/symbolizer.h"

namespace unspool::symbols {

// Names kernel addresses by asking the kernel, or else from kallsyms and, given a vmlinux file,
// from its debug information.
class KernelNamer {
 public:
  // `vmlinux` may be empty. Throws Error if it is not a kernel with symbols.
  KernelNamer(const std::string& vmlinux, elf::DebugFiles& debug_files, Log& log);

  Names name(std::span<const RuntimeAddress> addresses);
  std::optional<Names> name_offsets(const std::string& build_id, std::span<const uint64_t> offsets);
  std::vector<uint64_t> offsets_of(std::span<const RuntimeAddress> addresses);
  std::optional<KernelImage> image();

 private:
  struct Vmlinux {
    elf::FilePtr file;
    std::unique_ptr<ObjectNamer> namer;
    ElfAddress text_start;
  };

  Names name_by_asking(std::span<const RuntimeAddress> addresses) const;
  std::optional<Vmlinux> load(const elf::FilePtr& file);
  Vmlinux* vmlinux_for(const std::string& build_id);
  bool are_stale() const;
  void read_symbols();

  elf::DebugFiles* debug_files_;
  Log* log_;
  std::optional<Vmlinux> vmlinux_;
  std::optional<KernelLookup> lookup_;
  std::optional<RuntimeAddress> text_start_;
  std::vector<KernelExtent> extents_;
  KernelSymbols symbols_;
  std::optional<uint64_t> read_at_ns_;
};

}  // namespace unspool::symbols
