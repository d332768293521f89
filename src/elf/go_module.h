#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "elf/file.h"

namespace unspool::elf {

// Each layout of Go's function table is named after the release that introduced it.
enum class GoLayout : uint8_t { go1_16, go1_18, go1_20 };

// What we need of the Go runtime's `moduledata`, which stripping leaves in place.
struct GoModule {
  GoLayout layout = GoLayout::go1_20;
  uint8_t instruction_size = 1;
  uint64_t function_count = 0;
  ElfAddress text;  // Since 1.18, entries count from here.
  // Inline trees count from one of these, `gofunc`. Releases move it without a change of layout.
  std::vector<ElfAddress> later_fields;

  // The whole table, with its pointers relocated, and where its parts start in it.
  Bytes table;
  uint64_t names = 0;
  uint64_t units = 0;
  uint64_t files = 0;
  uint64_t values = 0;
  uint64_t functions = 0;
};

// Whether the file holds Go code. It is quick enough to ask of every file.
bool is_go(const File& file);

// Nothing unless `file` is a 64-bit program built by Go 1.16 or later.
std::optional<GoModule> find_go_module(const File& file);

}  // namespace unspool::elf
