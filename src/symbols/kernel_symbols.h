#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"

namespace unspool::symbols {

// The span of a module's or a BPF function's code.
struct KernelExtent {
  RuntimeAddress start;
  uint64_t size = 0;

  bool operator==(const KernelExtent&) const = default;
};

// Those of the running kernel, as far as we may see them. Much quicker than reading its symbols.
std::vector<KernelExtent> read_kernel_extents();

// The loaded modules alone, by name.
std::map<std::string, KernelExtent> read_kernel_modules();

// The kernel's code symbols at one moment, with those of modules and BPF programs.
class KernelSymbols {
 public:
  struct Entry {
    RuntimeAddress start;
    RuntimeAddress end;
    uint32_t name_offset = 0;
    uint32_t name_size = 0;
  };

  KernelSymbols() = default;
  // `kallsyms` has no sizes: a symbol ends at the next one, or with the extent that it is in.
  KernelSymbols(std::string_view kallsyms, std::vector<KernelExtent> extents);

  // True also if the kernel hides its addresses from us.
  bool empty() const { return entries_.empty(); }
  std::span<const Entry> entries() const { return entries_; }  // In order of address.
  const Entry* find(RuntimeAddress address) const;
  std::string_view name(const Entry& entry) const {
    return std::string_view(names_).substr(entry.name_offset, entry.name_size);
  }

  // The code of the kernel image, `_stext` to `_etext`, which never changes.
  RuntimeAddress text_start() const { return text_start_; }
  RuntimeAddress text_end() const { return text_end_; }
  bool is_in_image(RuntimeAddress address) const {
    return text_start_ <= address && address < text_end_;
  }

 private:
  void parse(std::string_view kallsyms);

  std::string names_;
  std::vector<Entry> entries_;
  RuntimeAddress text_start_;
  RuntimeAddress text_end_;
};

// The address of `_stext`, which is near the top of kallsyms and so quick to find. Zero if the
// kernel hides it.
RuntimeAddress read_kernel_text_start();

// Lowercase hex; empty if unknown.
std::string running_kernel_build_id();

}  // namespace unspool::symbols
