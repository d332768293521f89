#pragma once

#include <string>

#include "code/listing_costs.h"
#include "formats/json_writer.h"

namespace unspool::code {

// One object for the page, which adds the costs. web/src/listing.ts describes it.
void write_for_page(formats::JsonWriter& json, const FunctionKey& key, const Listing& listing);

// JSON Lines: a row for the function, and one for each line, inlined call, block and instruction.
// `whole` is the total of the selection.
std::string json_rows(const FunctionKey& key, const Listing& listing, const ListingCosts& costs,
                      const profile::Event& event, int64_t whole);

}  // namespace unspool::code
