#include "preload/loaded_object.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace unspool::preload {

const Elf64_Phdr* LoadedObject::segment_at(uintptr_t address, uint32_t type) const {
  const auto found = std::ranges::find_if(segments_, [&](const Elf64_Phdr& segment) {
    return segment.p_type == type && address - bias_ - segment.p_vaddr < segment.p_memsz;
  });
  return found != segments_.end() ? &*found : nullptr;
}

uint64_t LoadedObject::dynamic_value(int64_t tag) const {
  const auto dynamic = std::ranges::find(segments_, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return 0;
  const auto* entry = reinterpret_cast<const Elf64_Dyn*>(bias_ + dynamic->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// glibc adds the bias to these entries as it loads the object, and musl does not.
template <class Item>
Item* LoadedObject::dynamic_table(int64_t tag) const {
  const uint64_t address = dynamic_value(tag);
  if (address == 0) return nullptr;
  return reinterpret_cast<Item*>(holds(address) ? address : bias_ + address);
}

// Only the hash tables say how many symbols there are. In GNU's, the last symbol is at the end of
// the chain that starts last, and the end of a chain is an odd number.
std::span<Elf64_Sym> LoadedObject::symbols() const {
  auto* first = dynamic_table<Elf64_Sym>(DT_SYMTAB);
  if (const auto* table = dynamic_table<const uint32_t>(DT_HASH)) return {first, table[1]};
  const auto* table = dynamic_table<const uint32_t>(DT_GNU_HASH);
  if (table == nullptr || table[0] == 0) return {};
  const uint32_t first_hashed = table[1];
  const std::span buckets(table + 4 + (size_t{2} * table[2]), table[0]);
  const uint32_t* chains = buckets.data() + buckets.size();
  uint32_t last = std::ranges::max(buckets);
  if (last < first_hashed) return {};
  while (chains[last - first_hashed] % 2 == 0) ++last;
  return {first, last + 1};
}

const char* LoadedObject::name_of(const Elf64_Sym& symbol) const {
  return dynamic_table<const char>(DT_STRTAB) + symbol.st_name;
}

std::span<const Elf64_Rela> LoadedObject::relocations(int64_t table_tag, int64_t size_tag) const {
  const std::span all(dynamic_table<const Elf64_Rela>(table_tag),
                      dynamic_value(size_tag) / sizeof(Elf64_Rela));
  // Those that name no symbol come first, and are most of a large library's.
  return all.subspan(table_tag == DT_RELA ? std::min(dynamic_value(DT_RELACOUNT), all.size()) : 0);
}

bool LoadedObject::binds_address(const Elf64_Rela& entry) {
  const uint64_t type = ELF64_R_TYPE(entry.r_info);
#ifdef __x86_64__
  const bool is_address =
      type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#else
  const bool is_address =
      type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#endif
  return is_address && entry.r_offset % sizeof(uintptr_t) == 0;
}

bool LoadedObject::overwrite(uintptr_t& word, uintptr_t value) const {
  const auto address = reinterpret_cast<uintptr_t>(&word);
  const auto page_size = static_cast<uintptr_t>(getpagesize());
  const uintptr_t page = address / page_size * page_size;
  const uint32_t flags = segment_at(address, PT_LOAD)->p_flags;
  // The loader protects only those pages that end within the part that it was asked to protect.
  const bool is_writable =
      (flags & PF_W) != 0 && segment_at(page + page_size - 1, PT_GNU_RELRO) == nullptr;
  const int rights = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
  auto* start = reinterpret_cast<void*>(page);
  if (!is_writable && mprotect(start, page_size, rights | PROT_WRITE) != 0) return false;
  word = value;
  if (!is_writable) mprotect(start, page_size, rights);
  return true;
}

}  // namespace unspool::preload
