#include "unwind/table.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <bit>

#include "unwind/compact_rule.h"

namespace unspool::unwind {
namespace {

constexpr uint64_t kPageMask = (1U << abi::TABLE_PAGE_BITS) - 1;
constexpr uint32_t kRuleMask = (1U << abi::ROW_RULE_BITS) - 1;
constexpr uint64_t kMaxSpan = UINT32_MAX - kPageMask;
// Sixty times libLLVM's; view_entry::rules has room for no more.
constexpr size_t kMaxRows = 60'000'000;
constexpr uint32_t kNoRule = 0;

using RuleWords = std::array<uint32_t, 2>;

struct Builder {
  Builder() { number_of({}); }

  uint32_t number_of(abi::rule rule) {
    if (rules.size() > kRuleMask) return kNoRule;
    const auto [entry, is_new] = numbers.try_emplace(std::bit_cast<uint64_t>(rule), rules.size());
    if (is_new) rules.push_back(rule);
    return entry->second;
  }

  void add_row(uint64_t offset, uint32_t rule) {
    if (!rows.empty() && (rows.back() & kRuleMask) == rule) return;
    index_through(offset >> abi::TABLE_PAGE_BITS);
    rows.push_back((static_cast<uint32_t>(offset & kPageMask) << abi::ROW_RULE_BITS) | rule);
  }

  void index_through(uint64_t page) {
    while (first_rows.size() <= page) first_rows.push_back(static_cast<uint32_t>(rows.size()));
  }

  std::vector<uint32_t> first_rows;  // For each page.
  std::vector<uint32_t> rows;
  std::vector<abi::rule> rules;
  absl::flat_hash_map<uint64_t, uint32_t> numbers;
};

}  // namespace

Table::Table(const CallFrameInfo& info) {
  Builder builder;
  info.visit_rows([&](AddressRange row, const FrameRules& rules) {
    if (builder.rows.empty()) range_.begin = range_.end = row.begin - (row.begin.value & kPageMask);
    if (row.end - range_.begin > kMaxSpan || builder.rows.size() > kMaxRows) return false;
    if (row.begin != range_.end) builder.add_row(range_.end - range_.begin, kNoRule);
    builder.add_row(row.begin - range_.begin,
                    builder.number_of(compact(rules, info.architecture())));
    range_.end = row.end;
    return true;
  });
  if (builder.rows.empty()) return;
  builder.add_row(range_.size(), kNoRule);
  builder.index_through((range_.size() >> abi::TABLE_PAGE_BITS) + 1);

  rows_position_ = static_cast<uint32_t>(builder.first_rows.size());
  padding_ = (rows_position_ + builder.rows.size()) % 2;
  rules_position_ = rows_position_ + static_cast<uint32_t>(builder.rows.size()) + padding_;
  words_.reserve(rules_position_ + (2 * builder.rules.size()));
  for (const uint32_t row : builder.first_rows) words_.push_back(rows_position_ + row);
  words_.insert(words_.end(), builder.rows.begin(), builder.rows.end());
  words_.resize(rules_position_);
  for (const abi::rule rule : builder.rules) {
    for (const uint32_t word : std::bit_cast<RuleWords>(rule)) words_.push_back(word);
  }
}

void Table::visit_rows(absl::FunctionRef<void(ElfAddress, abi::rule)> visit) const {
  for (uint64_t page = 0; page + 1 < rows_position_; ++page) {
    for (uint32_t position = words_[page]; position < words_[page + 1]; ++position) {
      const uint32_t row = words_[position];
      const uint32_t rule = rules_position_ + (2 * (row & kRuleMask));
      visit(range_.begin + (page << abi::TABLE_PAGE_BITS) + (row >> abi::ROW_RULE_BITS),
            std::bit_cast<abi::rule>(RuleWords{words_[rule], words_[rule + 1]}));
    }
  }
}

}  // namespace unspool::unwind
