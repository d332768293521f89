#pragma once

#include <elf.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "elf/file.h"

namespace unspool::elf {

// What a file tells the dynamic loader. It is found through the segments, as the loader finds it,
// and is empty for a static executable.
class DynamicSection {
 public:
  explicit DynamicSection(const File& file);

  // The first entry with a DT_* tag.
  std::optional<uint64_t> find(int64_t tag) const;

  std::vector<std::string> needed() const;
  // Folders separated by colons, with $ORIGIN unexpanded.
  std::string runpath() const;
  std::string rpath() const;

  const Bytes& strings() const { return strings_; }

 private:
  std::string text(int64_t tag) const;

  std::vector<std::pair<int64_t, uint64_t>> entries_;
  Bytes strings_;
};

// Reads up to `most_bytes` of the loader's relocations, from the table whose address and size are
// in the entries with these DT_* tags.
std::vector<Elf64_Rela> read_relocations(const File& file, const DynamicSection& dynamic,
                                         int64_t table_tag, int64_t size_tag,
                                         uint64_t most_bytes = UINT64_MAX);

// The path of the dynamic loader that `file` asks for; empty if it asks for none.
std::string interpreter(const File& file);

}  // namespace unspool::elf
