#pragma once

#include <string>
#include <vector>

#include "code/listing_costs.h"

namespace unspool::code {

// One row of a listing for a terminal. Its percentages are of the function's total.
struct TextRow {
  enum class Kind : uint8_t { source, instruction, block, other };

  Kind kind = Kind::other;
  uint32_t index = 0;  // Into the listing's source, instructions or blocks.
  bool has_cost = false;
  std::string text;
};

// Whether a long listing leaves out what is far from any cost.
enum class Folding : uint8_t { none, if_long };

// Each begins with the columns' headings, unless it is empty.
std::vector<TextRow> source_rows(const Listing& listing, const ListingCosts& costs,
                                 Folding folding);
std::vector<TextRow> instruction_rows(const Listing& listing, const ListingCosts& costs,
                                      Folding folding);

}  // namespace unspool::code
