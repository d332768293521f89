#include "unwind/table.h"

#include <absl/container/flat_hash_map.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>

#include "unwind/compact_rule.h"

namespace unspool::unwind {
namespace {

constexpr uint64_t kPageMask = (1U << abi::TABLE_PAGE_BITS) - 1;
constexpr uint32_t kRuleMask = (1U << abi::ROW_RULE_BITS) - 1;
constexpr uint64_t kMaxSpan = UINT32_MAX - kPageMask;
// The 26 bits of view_entry::rules have room for little more. libLLVM has about a million rows.
constexpr size_t kMaxRows = 60'000'000;
constexpr uint32_t kNoRule = 0;

using RuleWords = std::array<uint32_t, 2>;

// The magic number ends in a version, its most significant byte. Raise the version whenever the
// layout changes, or the rule that some code gets.
constexpr uint64_t kMagic = 0x04'656c'6261'5455;

// A cache file holds this header, then the table's words, then a CRC-32 of both.
struct FileHeader {
  uint64_t magic;
  AddressRange range;
  uint32_t rows_position;
  uint32_t rules_position;
  uint32_t padding;
  uint32_t word_count;
};

template <class T>
std::string_view text_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Collects a table's page index, rows and distinct rules. It lives only within Table's constructor,
// which a capture runs on the table thread.
struct Builder {
  uint32_t number_of(abi::rule rule) {
    const auto bits = std::bit_cast<uint64_t>(rule);
    auto& [recent_bits, recent_number] = recent[(bits * 0x9e3779b97f4a7c15) >> 56];
    if (recent_bits == bits) return recent_number;
    if (rules.size() > kRuleMask) return kNoRule;
    const auto [entry, is_new] = numbers.try_emplace(bits, rules.size());
    if (is_new) rules.push_back(rule);
    recent_bits = bits;
    return recent_number = entry->second;
  }

  void add_row(uint64_t offset, uint32_t rule) {
    if (!rows.empty() && (rows.back() & kRuleMask) == rule) return;
    index_through(offset >> abi::TABLE_PAGE_BITS);
    rows.push_back((static_cast<uint32_t>(offset & kPageMask) << abi::ROW_RULE_BITS) | rule);
  }

  void index_through(uint64_t page) {
    while (first_rows.size() <= page) first_rows.push_back(static_cast<uint32_t>(rows.size()));
  }

  std::vector<uint32_t> first_rows;  // The number of each page's first row.
  std::vector<uint32_t> rows;
  std::vector<abi::rule> rules{{}};
  absl::flat_hash_map<uint64_t, uint32_t> numbers{{0, kNoRule}};
  // This small cache in front of `numbers` finds the rule of nearly every row.
  std::array<std::pair<uint64_t, uint32_t>, 256> recent{};
};

}  // namespace

Table::Table(const CallFrameInfo& info) {
  // The estimate errs high, because reserved pages take no memory until they are written.
  constexpr size_t kRowsPerFunction = 16;
  Builder builder;
  builder.rows.reserve(std::min(kMaxRows, kRowsPerFunction * info.function_count()));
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
  for (uint32_t& row : builder.first_rows) row += rows_position_;
  words_ = std::move(builder.rows);
  words_.insert(words_.begin(), builder.first_rows.begin(), builder.first_rows.end());
  words_.resize(rules_position_);
  for (const abi::rule rule : builder.rules) {
    for (const uint32_t word : std::bit_cast<RuleWords>(rule)) words_.push_back(word);
  }
}

std::string Table::serialize() const {
  const FileHeader header{kMagic,          range_,   rows_position_,
                          rules_position_, padding_, static_cast<uint32_t>(words_.size())};
  std::string bytes(text_of(std::span(&header, 1)));
  bytes.reserve(sizeof header + words().size_bytes() + sizeof(uint32_t));
  bytes += text_of(words());
  const uint32_t checksum = libdeflate_crc32(0, bytes.data(), bytes.size());
  return bytes += text_of(std::span(&checksum, 1));
}

std::optional<Table> Table::deserialize(ByteSpan bytes) {
  ByteReader reader(bytes);
  const auto header = reader.read<FileHeader>();
  const ByteSpan words = reader.take(uint64_t{header.word_count} * sizeof(uint32_t));
  const uint32_t checksum = libdeflate_crc32(0, bytes.data(), reader.position());
  if (header.magic != kMagic || reader.read<uint32_t>() != checksum || !reader.ok()) {
    return std::nullopt;
  }
  Table table;
  table.range_ = header.range;
  table.rows_position_ = header.rows_position;
  table.rules_position_ = header.rules_position;
  table.padding_ = header.padding;
  table.words_.resize(header.word_count);
  std::ranges::copy(words, reinterpret_cast<uint8_t*>(table.words_.data()));
  return table.is_consistent() ? std::optional(std::move(table)) : std::nullopt;
}

// Whether every search stays inside the table, as it must even for one read from the cache.
bool Table::is_consistent() const {
  if (range_.end <= range_.begin || rows_position_ != (range_.size() >> abi::TABLE_PAGE_BITS) + 2 ||
      padding_ > 1 || rules_position_ <= rows_position_ + padding_ ||
      rules_position_ >= words_.size() || rules_position_ % 2 != 0) {
    return false;
  }
  const auto index = words().first(rows_position_);
  const auto rows = words().subspan(rows_position_, row_count());
  return std::ranges::is_sorted(index) && index.front() == rows_position_ &&
         index[1] > rows_position_ && index.back() == rows_position_ + rows.size() &&
         rows.front() <= kRuleMask &&
         std::ranges::all_of(rows, [&](uint32_t row) { return (row & kRuleMask) < rule_count(); });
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
