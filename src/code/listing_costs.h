#pragma once

#include <span>
#include <vector>

#include "code/listing.h"
#include "code/subject.h"

namespace unspool::code {

struct Cost {
  int64_t self = 0;
  int64_t total = 0;  // Of the stacks that pass through, each counted once however it recurses.
};

// What each part of a listing costs. An inlined call's cost is part of its line's total, but of its
// instructions' self cost. web/src/listing.ts works out the same.
struct ListingCosts {
  ListingCosts(const Listing& listing, std::span<const Visit> visits);

  Cost function;
  std::vector<Cost> source;
  std::vector<Cost> instructions;
  std::vector<Cost> blocks;
};

}  // namespace unspool::code
