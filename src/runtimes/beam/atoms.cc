#include "runtimes/beam/atoms.h"

namespace unspool::runtimes::beam {
namespace {

constexpr uint32_t kPageEntries = 1024;
constexpr uint64_t kFirstAtom = 0xb;

// The end of an IndexTable.
struct Table {
  uint32_t allocator, size, limit, entries;
  uint64_t pages;
};

struct Atom {
  uint64_t next, hash;
  uint32_t index, padding;
  uint16_t length, latin1_length;
  uint32_t order;
  uint64_t name;
};

// From OTP 28 a name is a binary. A short one holds its bytes, and a long one points to them.
uint64_t bytes_of_binary(uint64_t term, uint16_t length, const Memory& memory) {
  constexpr uint16_t kLongestOnHeap = 64;
  const uint64_t binary = term & ~uint64_t{7};
  return length <= kLongestOnHeap ? binary + 16 : memory.pointer(binary + 8) & ~uint64_t{3};
}

}  // namespace

std::optional<Atoms> Atoms::find(ByteSpan variables, int release, Memory memory) {
  for (size_t offset = 0; offset < variables.size(); offset += 8) {
    const auto table = number_at<Table>(variables, offset);
    if (table.entries == 0 || table.entries > table.size || table.size % kPageEntries != 0 ||
        table.entries > table.limit) {
      continue;
    }
    const Atoms atoms(table.pages, release, memory);
    if (atoms.name_of(kFirstAtom) == "false") return atoms;
  }
  return std::nullopt;
}

std::optional<std::string> Atoms::name_of(uint64_t term) const {
  if (!is_atom(term)) return std::nullopt;
  const uint64_t index = term >> 6;
  const uint64_t page = memory_.pointer(pages_ + (8 * (index / kPageEntries)));
  const auto atom = memory_.number<Atom>(memory_.pointer(page + (8 * (index % kPageEntries))));
  if (atom.index != index || atom.name == 0 || atom.length > 4 * 255) return std::nullopt;
  const uint64_t text =
      release_ < 28 ? atom.name : bytes_of_binary(atom.name, atom.length, memory_);
  return std::string(as_text(memory_.bytes(text, atom.length)));
}

}  // namespace unspool::runtimes::beam
