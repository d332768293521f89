#include "triggers/probes/summary.h"

#include "probes/plans/summary_key.h"

namespace unspool::triggers {
namespace {

constexpr size_t kMostRows = 65'536;

void add(Totals& totals, const probes::Plan& plan, const abi::summary_key& key,
         const abi::summary_tally& tally) {
  const bool has_sum = ((key.amounts >> abi::SUMMED_VALUE) & 1) != 0;
  const bool has_measure = ((key.amounts >> abi::MEASURED_VALUE) & 1) != 0;
  totals.count += tally.count;
  totals.sum += tally.sum;
  if ((plan.summed && !has_sum) || (plan.measured && !has_measure)) totals.unread += tally.count;
  if (!has_measure) return;
  totals.buckets[key.bucket].count += tally.count;
  totals.buckets[key.bucket].magnitudes += tally.measured;
}

}  // namespace

Totals& Totals::operator+=(const Totals& other) {
  count += other.count;
  sum += other.sum;
  unread += other.unread;
  for (const auto& [number, bucket] : other.buckets) {
    buckets[number].count += bucket.count;
    buckets[number].magnitudes += bucket.magnitudes;
  }
  return *this;
}

Totals& SummaryBuilder::totals_for(uint32_t site, std::optional<size_t> row) {
  return row ? summary_.rows[*row].totals : summary_.others[site];
}

void SummaryBuilder::add_hit(const probes::Plan& plan, const abi::probe_record& record,
                             ByteSpan data, stacks::StackPtr stack) {
  const auto entry = ByteReader(data).read<abi::summary_entry>();
  const uint64_t kept = record.call.results.kept;
  Identity identity{record.site, probes::key_identity(plan.columns, {kept, data}),
                    stack ? stack->frames : std::vector<stacks::Frame>(),
                    stack ? static_cast<int>(stack->ending) : -1};
  std::optional<size_t> row;
  if (const auto known = rows_by_identity_.find(identity); known != rows_by_identity_.end()) {
    row = known->second;
  } else if (summary_.rows.size() < kMostRows) {
    row = rows_by_identity_[std::move(identity)] = summary_.rows.size();
    summary_.rows.push_back({record.site, kept, {data.begin(), data.end()}, std::move(stack)});
  }
  if (row && record.phase == abi::PHASE_FIRST_OF_TALLY)
    rows_by_hash_[{record.site, entry.key.hash}] = *row;
  add(totals_for(record.site, row), plan, entry.key, {1, entry.summed, entry.measured});
}

void SummaryBuilder::add_tally(const probes::Plan& plan, const abi::summary_key& key,
                               const abi::summary_tally& tally) {
  if (tally.count == 0) return;
  const auto row = rows_by_hash_.find(std::pair(key.site, key.hash));
  add(totals_for(key.site, row != rows_by_hash_.end() ? std::optional(row->second) : std::nullopt),
      plan, key, tally);
}

void SummaryBuilder::add_spill(const probes::Plan& plan, uint32_t site,
                               const abi::summary_tally& tally) {
  add(summary_.others[site], plan, {.amounts = 1 << abi::SUMMED_VALUE}, tally);
}

Summary SummaryBuilder::take(uint64_t end_ns) {
  summary_.end_ns = end_ns;
  return std::exchange(*this, {}).summary_;
}

}  // namespace unspool::triggers
