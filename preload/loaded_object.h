#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace unspool::preload {

// A program or library as the loader has mapped it into this process.
class LoadedObject {
 public:
  LoadedObject() = default;
  explicit LoadedObject(const dl_phdr_info& info)
      : bias_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  uintptr_t bias() const { return bias_; }
  bool holds(uintptr_t address) const { return segment_at(address, PT_LOAD) != nullptr; }

  std::span<Elf64_Sym> symbols() const;
  const char* name_of(const Elf64_Sym& symbol) const;

  // Calls `visit` with each word that the loader fills with a symbol's address, and that symbol's
  // index.
  template <class Visit>
  void for_each_binding(Visit visit) const {
    for (const auto table :
         {relocations(DT_RELA, DT_RELASZ), relocations(DT_JMPREL, DT_PLTRELSZ)}) {
      for (const Elf64_Rela& entry : table) {
        if (!binds_address(entry)) continue;
        visit(*reinterpret_cast<uintptr_t*>(bias_ + entry.r_offset), ELF64_R_SYM(entry.r_info));
      }
    }
  }

  // Sets a word of the object, even in a page that is read-only. Returns false if that is refused.
  bool overwrite(uintptr_t& word, uintptr_t value) const;

 private:
  static bool binds_address(const Elf64_Rela& entry);
  const Elf64_Phdr* segment_at(uintptr_t address, uint32_t type) const;
  uint64_t dynamic_value(int64_t tag) const;
  template <class Item>
  Item* dynamic_table(int64_t tag) const;
  std::span<const Elf64_Rela> relocations(int64_t table_tag, int64_t size_tag) const;

  uintptr_t bias_ = 0;
  std::span<const Elf64_Phdr> segments_;
};

// Calls `visit` with each LoadedObject.
template <class Visit>
void for_each_object(Visit visit) {
  const auto callback = [](dl_phdr_info* info, size_t /*size*/, void* context) {
    (*static_cast<Visit*>(context))(LoadedObject(*info));
    return 0;
  };
  dl_iterate_phdr(callback, &visit);
}

}  // namespace unspool::preload
