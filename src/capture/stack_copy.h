#pragma once

#include <optional>
#include <vector>

#include "base/byte_reader.h"
#include "unwind/machine.h"

namespace unspool::capture {

// A thread's registers and parts of its stack, for the user-space walk. The bytes may hold secrets:
// they are dropped once walked, and never written anywhere.
struct StackCopy {
  struct Piece {
    uint64_t address = 0;
    Bytes bytes;
  };

  std::optional<uint64_t> read_word(uint64_t address) const {
    for (const Piece& piece : pieces) {
      if (address - piece.address >= piece.bytes.size()) continue;
      ByteReader reader(ByteSpan(piece.bytes).subspan(address - piece.address));
      const auto word = reader.read<uint64_t>();
      if (reader.ok()) return word;
    }
    return std::nullopt;
  }

  unwind::Registers registers;
  abi::hijacked_returns hijacked{};
  std::vector<Piece> pieces;
};

}  // namespace unspool::capture
