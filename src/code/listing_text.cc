#include "code/listing_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.h"
#include "formats/wording.h"

namespace unspool::code {
namespace {

using Kind = TextRow::Kind;

constexpr uint32_t kNone = Listing::kNone;
// web/src/listing_rows.ts folds by the same numbers.
constexpr size_t kMostUnfoldedLines = 100;
constexpr size_t kMostUnfoldedInstructions = 200;
constexpr size_t kLinesAroundCost = 3;
// A longer label pushes the rest of its own row aside, rather than every row.
constexpr size_t kWidestLabel = 28;

std::string cost_columns(std::string_view self, std::string_view total) {
  return fmt::format("{:>6} {:>6}  ", self, total);
}

std::string cost_columns(const Cost& cost, const ListingCosts& costs) {
  const auto share = [&](int64_t value) {
    return value == 0 ? "" : formats::format_share(value, costs.function.total);
  };
  return cost_columns(share(cost.self), share(cost.total));
}

// "B2", or "B2 B5 +3" if there are many. Blocks count from one.
template <class Blocks>
std::string block_names(const Blocks& blocks, size_t most) {
  std::string text;
  size_t count = 0;
  for (const uint32_t block : blocks) {
    if (count++ < most) text += fmt::format("{}B{}", text.empty() ? "" : " ", block + 1);
  }
  return count > most ? fmt::format("{} +{}", text, count - most) : text;
}

size_t label_width(const Listing& listing) {
  size_t width = std::string_view("Line").size();
  for (const Listing::SourceRow& row : listing.source) width = std::max(width, row.label.size());
  return std::min(width, kWidestLabel);
}

void add_row(std::vector<TextRow>& rows, Kind kind, size_t index, const Cost& cost,
             std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  rows.push_back({kind, static_cast<uint32_t>(index), cost.total != 0, std::move(text)});
}

void add_fold(std::vector<TextRow>& rows, size_t& folded, std::string_view noun) {
  if (folded == 0) return;
  add_row(rows, Kind::other, 0, {},
          fmt::format("{}... {} {}{} with no cost", cost_columns("", ""), format_count(folded),
                      noun, folded == 1 ? "" : "s"));
  folded = 0;
}

// The blocks that each source row has instructions in.
std::vector<std::set<uint32_t>> blocks_by_row(const Listing& listing) {
  std::vector<std::set<uint32_t>> blocks(listing.source.size());
  for (const Listing::Instruction& each : listing.instructions) {
    if (each.source != kNone) blocks[each.source].insert(each.block);
  }
  return blocks;
}

// A row's own blocks that have a cost, or else all of them.
std::string blocks_column(std::set<uint32_t> blocks, const ListingCosts& costs) {
  const auto is_free = [&](uint32_t block) { return costs.blocks[block].total == 0; };
  if (!std::ranges::all_of(blocks, is_free)) std::erase_if(blocks, is_free);
  return block_names(blocks, 2);
}

std::string source_text(const Listing::SourceRow& row) {
  std::string bars;
  for (uint32_t level = 0; level < row.depth; ++level) bars += "| ";
  if (row.is_call) return fmt::format("{}inlined {}", bars, formats::shortened(row.function, 100));
  if (row.line == 0) return bars + "(code with no line)";
  return bars + row.text;
}

std::string instruction_text(const Listing::Instruction& instruction) {
  if (instruction.target == kNone) return instruction.text;
  const bool goes_back = instruction.target <= instruction.block;
  return fmt::format("{}  {} B{}", instruction.text, goes_back ? "^" : "v", instruction.target + 1);
}

}  // namespace

std::vector<TextRow> source_rows(const Listing& listing, const ListingCosts& costs,
                                 Folding folding) {
  const size_t count = listing.source.size();
  if (count == 0) return {};
  std::vector<bool> is_shown(count, folding == Folding::none || count <= kMostUnfoldedLines);
  std::vector<std::string> blocks;
  size_t blocks_width = listing.blocks.empty() ? 0 : std::string_view("Blocks").size();
  for (std::set<uint32_t>& of_row : blocks_by_row(listing)) {
    const size_t index = blocks.size();
    blocks_width =
        std::max(blocks_width, blocks.emplace_back(blocks_column(std::move(of_row), costs)).size());
    if (index != 0 && costs.source[index].total == 0) continue;
    const size_t end = std::min(count, index + kLinesAroundCost + 1);
    for (size_t near = index - std::min(index, kLinesAroundCost); near < end; ++near)
      is_shown[near] = true;
  }
  const size_t width = label_width(listing);
  const auto columns = [&](std::string_view block, std::string_view label, std::string_view text) {
    return fmt::format("{:<{}} {:>{}}  {}", block, blocks_width, label, width, text);
  };

  std::vector<TextRow> rows;
  add_row(rows, Kind::other, 0, {},
          cost_columns("Self%", "Total%") +
              columns(blocks_width == 0 ? "" : "Blocks", "Line", "Source"));
  size_t folded = 0;
  for (size_t index = 0; index < count; ++index) {
    if (!is_shown[index]) {
      ++folded;
      continue;
    }
    add_fold(rows, folded, "line");
    const Listing::SourceRow& row = listing.source[index];
    add_row(rows, Kind::source, index, costs.source[index],
            cost_columns(costs.source[index], costs) +
                columns(blocks[index], row.label, source_text(row)));
  }
  add_fold(rows, folded, "line");
  return rows;
}

std::vector<TextRow> instruction_rows(const Listing& listing, const ListingCosts& costs,
                                      Folding folding) {
  if (listing.instructions.empty()) return {};
  const bool folds =
      folding == Folding::if_long && listing.instructions.size() > kMostUnfoldedInstructions;
  const size_t width = label_width(listing);
  const auto columns = [&](std::string_view address, std::string_view label,
                           std::string_view text) {
    return fmt::format("{:>9} {:>{}}  {}", address, label, width, text);
  };

  std::vector<TextRow> rows;
  add_row(rows, Kind::other, 0, {},
          cost_columns("Self%", "Total%") + columns("Address", "Line", "Instruction"));
  size_t folded = 0;
  for (size_t number = 0; number < listing.blocks.size(); ++number) {
    const Listing::Block& block = listing.blocks[number];
    const Cost& cost = costs.blocks[number];
    const bool is_shown = !folds || cost.total != 0;
    if (is_shown || !block.title.empty()) add_fold(rows, folded, "instruction");
    if (!block.title.empty()) add_row(rows, Kind::other, 0, {}, block.title + ':');
    if (!is_shown) {
      folded += block.end - block.first;
      continue;
    }
    add_row(rows, Kind::block, number, cost,
            fmt::format("{}B{}{}{}", cost_columns(cost, costs), number + 1,
                        block.jumped_from.empty() ? "" : ", jumped to from ",
                        block_names(block.jumped_from, 8)));
    for (uint32_t index = block.first; index < block.end; ++index) {
      const Listing::Instruction& each = listing.instructions[index];
      add_row(rows, Kind::instruction, index, costs.instructions[index],
              cost_columns(costs.instructions[index], costs) +
                  columns(fmt::format("{:x}", each.address),
                          each.source == kNone ? "" : listing.source[each.source].label,
                          instruction_text(each)));
    }
  }
  add_fold(rows, folded, "instruction");
  return rows;
}

}  // namespace unspool::code
