#include "code/listing_costs.h"

namespace unspool::code {
namespace {

// Adds to the totals of some rows, once for each visit.
class Totals {
 public:
  explicit Totals(std::vector<Cost>& costs) : costs_(costs), last_visits_(costs.size()) {}

  void add(uint32_t row, const Visit& visit) {
    if (std::exchange(last_visits_[row], &visit) != &visit) costs_[row].total += visit.value;
  }

 private:
  std::vector<Cost>& costs_;
  std::vector<const Visit*> last_visits_;
};

}  // namespace

ListingCosts::ListingCosts(const Listing& listing, std::span<const Visit> visits)
    : source(listing.source.size()),
      instructions(listing.instructions.size()),
      blocks(listing.blocks.size()) {
  Totals of_source(source);
  Totals of_instructions(instructions);
  Totals of_blocks(blocks);
  for (const Visit& visit : visits) {
    function.total += visit.value;
    for (const uint32_t spot : visit.spots) {
      const Listing::Link& link = listing.links[spot];
      for (uint32_t row = link.source; row != Listing::kNone; row = listing.source[row].parent) {
        of_source.add(row, visit);
      }
      if (link.instruction == Listing::kNone) continue;
      of_instructions.add(link.instruction, visit);
      of_blocks.add(listing.instructions[link.instruction].block, visit);
    }
    if (!visit.charged) continue;
    const Listing::Link& link = listing.links[*visit.charged];
    if (!link.is_in_inlined_call) function.self += visit.value;
    if (link.source != Listing::kNone) source[link.source].self += visit.value;
    if (link.instruction == Listing::kNone) continue;
    instructions[link.instruction].self += visit.value;
    blocks[listing.instructions[link.instruction].block].self += visit.value;
  }
}

}  // namespace unspool::code
