#pragma once

#include <optional>

#include "code/binaries.h"
#include "code/listing.h"
#include "code/source_tree.h"

namespace unspool::code {

// Adds a function's instructions and blocks to its listing, and their lines to its tree. Until that
// tree is arranged, Instruction::source is one of its LineIds.
class InstructionLister {
 public:
  InstructionLister(const Subject& subject, symbols::Symbolizer& symbolizer, SourceTree& tree,
                    Listing& listing)
      : subject_(subject), symbolizer_(symbolizer), tree_(tree), listing_(listing) {}

  // Adds the code in `extent`, and links the `spots` that lie in it. If they say that the function
  // was inlined there, the other instructions are left out. Throws if the code can't be read.
  void add(const Binary& binary, const symbols::Extent& extent, std::span<const uint32_t> spots);

 private:
  std::optional<SourceTree::LineId> line_of(const symbols::Names& names, size_t instruction,
                                            bool is_inlined);
  std::string name_of_target(const Binary& binary, ElfAddress target);
  void link_jumps(const Routine& routine, std::span<const uint32_t> rows);

  const Subject& subject_;
  symbols::Symbolizer& symbolizer_;
  SourceTree& tree_;
  Listing& listing_;
};

}  // namespace unspool::code
