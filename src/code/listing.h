#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "unspool/profile.h"

namespace unspool::code {

// One function's source and instructions, and how they and the profile's locations are tied
// together. It has no costs, so it serves any event and selection. Its texts are printable.
struct Listing {
  // In place of an index.
  static constexpr uint32_t kNone = UINT32_MAX;

  // A line of the function. Under a line come the calls that were inlined there: for each a row
  // that names the callee, and under that the callee's lines.
  struct SourceRow {
    uint32_t parent = kNone;
    uint32_t depth = 0;  // How many inlined calls it is inside.
    bool is_call = false;
    std::string function;
    std::string file;
    uint32_t line = 0;  // Zero for a call, and for code that the compiler gave no line.
    std::string label;  // "12", or "cart.h:12" outside the file that defines the listed function.
    std::string text;   // Empty if the file is not shown.
  };

  struct Instruction {
    uint64_t address = 0;
    std::string text;
    uint32_t block = 0;
    uint32_t source = kNone;  // The innermost of its rows.
    uint32_t target = kNone;  // The block that it jumps to.
  };

  struct Block {
    uint32_t first = 0;  // Its instructions, up to before `end`.
    uint32_t end = 0;
    std::vector<uint32_t> jumped_from;
    // Set on the first block of each stretch of code. A function has several if it was split,
    // cloned or inlined.
    std::string title;
  };

  struct Link {
    profile::LocationId location = 0;
    uint32_t source = kNone;
    uint32_t instruction = kNone;
    bool is_in_inlined_call = false;
  };

  std::vector<SourceRow> source;
  std::vector<Instruction> instructions;
  std::vector<Block> blocks;
  std::vector<Link> links;         // One for each of Subject::spots.
  std::vector<std::string> notes;  // Sentences on what is missing or unsure.
};

}  // namespace unspool::code
