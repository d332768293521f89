#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "base/byte_reader.h"
#include "process/procfs.h"
#include "unwind/machine.h"

namespace unspool::stacks {

// A thread's registers and parts of its stack, for the user-space walk. The bytes may hold secrets:
// they are dropped once walked, and never written anywhere.
struct StackCopy {
  struct Piece {
    uint64_t address = 0;
    Bytes bytes;
  };

  // A range that was not copied because a page was not in memory.
  struct Gap {
    uint64_t address = 0;
    uint64_t size = 0;
  };

  bool is_in_gap(uint64_t address) const {
    return std::ranges::any_of(gaps, [&](Gap gap) { return address - gap.address < gap.size; });
  }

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
  abi::go_stacks go{};
  std::vector<Piece> pieces;
  std::vector<Gap> gaps;
  process::Pid live_thread =
      0;  // Set if the thread is blocked: its stack can then be read where it lies.
  uint64_t thread_pointer = 0;  // Set along with live_thread, for reading its interpreted frames.
};

}  // namespace unspool::stacks
