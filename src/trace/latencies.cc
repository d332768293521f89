#include "trace/latencies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"
#include "base/units.h"
#include "probes/plans/value_text.h"

namespace unspool::trace {
namespace {

constexpr uint64_t kBarWidth = 40;
constexpr std::array<std::pair<std::string_view, unsigned>, 4> kPercentiles{
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"max", 100}}};

struct Row {
  uint64_t from = 0;
  uint64_t to = 0;
  uint64_t count = 0;
};

uint64_t mean(const abi::tally& tally) { return tally.sum / std::max<uint64_t>(tally.count, 1); }

// One for each power of two from the shortest call to the longest.
std::vector<Row> rows_of(const triggers::Histogram& buckets) {
  std::vector<Row> rows;
  for (const auto& [key, tally] : buckets) {
    if (tally.count == 0) continue;
    const uint64_t from = std::bit_floor(mean(tally));
    while (rows.empty() || rows.back().from < from) {
      const uint64_t next = rows.empty() ? from : rows.back().to;
      rows.push_back({next, std::max<uint64_t>(2 * next, 1)});
    }
    rows.back().count += tally.count;
  }
  return rows;
}

void sort(std::vector<Latencies>& probes) {
  std::ranges::stable_sort(probes, std::greater(), [](const Latencies& probe) {
    const abi::tally total = probe.total();
    return std::pair(total.sum, total.count);
  });
}

std::string bars(const std::vector<Row>& rows) {
  const uint64_t most = std::ranges::max(rows, {}, &Row::count).count;
  std::string text;
  for (const Row& row : rows) {
    const std::string bar(((row.count * kBarWidth) + most - 1) / most, '#');
    text +=
        fmt::format("  {:>9} - {:<9} {:>11}{}{}\n", format_duration(row.from),
                    format_duration(row.to), format_count(row.count), bar.empty() ? "" : " ", bar);
  }
  return text;
}

}  // namespace

abi::tally Latencies::total() const {
  abi::tally total{};
  for (const auto& [key, tally] : buckets) {
    total.count += tally.count;
    total.sum += tally.sum;
  }
  return total;
}

uint64_t Latencies::percentile(unsigned percent) const {
  const uint64_t rank = ((total().count * percent) + 99) / 100;
  uint64_t seen = 0;
  for (const auto& [key, tally] : buckets) {
    seen += tally.count;
    if (seen >= rank) return mean(tally);
  }
  return 0;
}

std::string latencies_as_text(std::vector<Latencies> probes) {
  sort(probes);
  std::string text;
  for (const Latencies& probe : probes) {
    const abi::tally total = probe.total();
    text += fmt::format("{}{}: {} {}{}", text.empty() ? "" : "\n", printable(probe.probe),
                        format_count(total.count), probe.has_durations ? "call" : "hit",
                        total.count == 1 ? "" : "s");
    if (!probe.has_durations || total.count == 0) {
      text += '\n';
      continue;
    }
    text += fmt::format(", {} in all\n  mean {}", format_duration(total.sum),
                        format_duration(mean(total)));
    for (const auto& [name, percent] : kPercentiles) {
      text += fmt::format(", {} {}", name, format_duration(probe.percentile(percent)));
    }
    text += '\n' + bars(rows_of(probe.buckets));
  }
  return text;
}

std::string latencies_as_json(std::vector<Latencies> probes) {
  sort(probes);
  std::string text;
  for (const Latencies& probe : probes) {
    probes::append_quoted(text += R"({"probe":)", probe.probe, probes::Notation::json);
    text += fmt::format(R"(,"count":{})", probe.total().count);
    if (probe.has_durations) {
      text += fmt::format(R"(,"total_ns":{})", probe.total().sum);
      for (const auto& [name, percent] : kPercentiles) {
        text += fmt::format(R"(,"{}_ns":{})", name, probe.percentile(percent));
      }
      std::vector<std::string> rows;
      for (const Row& row : rows_of(probe.buckets)) {
        rows.push_back(
            fmt::format(R"({{"from_ns":{},"to_ns":{},"count":{}}})", row.from, row.to, row.count));
      }
      text += fmt::format(R"(,"histogram":[{}])", fmt::join(rows, ","));
    }
    text += "}\n";
  }
  return text;
}

}  // namespace unspool::trace
