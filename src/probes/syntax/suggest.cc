#include "probes/syntax/suggest.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace unspool::probes {
namespace {

constexpr size_t kMostSuggestions = 5;

// Counts the insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string lowered(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

}  // namespace

Suggestions::Suggestions(std::string_view wanted) : wanted_(lowered(wanted)) {
  std::erase(wanted_, '*');
}

void Suggestions::consider(std::string_view name) {
  const size_t allowed = std::min<size_t>((wanted_.size() / 4) + 1, 3);
  const size_t gap = std::max(name.size(), wanted_.size()) - std::min(name.size(), wanted_.size());
  const std::string lower = lowered(name);
  size_t distance = gap <= allowed ? edit_distance(wanted_, lower) : gap;
  if (distance > allowed) {
    // The user may have left out a namespace or prefix. Names that contain the wanted text rank
    // after every misspelling, shortest first.
    if (wanted_.size() < 3 || lower.find(wanted_) == std::string::npos) return;
    distance = allowed + gap;
  }
  nearest_.emplace(distance, name);
  if (nearest_.size() > kMostSuggestions) nearest_.erase(std::prev(nearest_.end()));
}

std::string Suggestions::text_or(std::string_view otherwise) const {
  if (nearest_.empty()) return std::string(otherwise);
  std::string text = "did you mean ";
  size_t left = nearest_.size();
  for (const auto& [distance, name] : nearest_) {
    text += name;
    if (--left > 0) text += left == 1 ? " or " : ", ";
  }
  return text + "?";
}

}  // namespace unspool::probes
