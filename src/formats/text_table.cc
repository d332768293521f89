#include "formats/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace unspool::formats {

// A longer cell pushes the rest of its own row aside, rather than every row.
constexpr size_t kWidestColumn = 56;

std::string TextTable::text() const {
  std::vector<size_t> widths(rows_.front().size());
  for (size_t column = 0; column < widths.size(); ++column) {
    for (size_t row = 1; row < rows_.size(); ++row) {
      const size_t size = rows_[row][column].size();
      if (size == 0) continue;
      widths[column] =
          std::max({widths[column], rows_.front()[column].size(), std::min(size, kWidestColumn)});
    }
  }
  std::string text;
  for (const auto& row : rows_) {
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      text += column < number_columns_ ? fmt::format("{:>{}}  ", row[column], widths[column])
                                       : fmt::format("{:<{}}  ", row[column], widths[column]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace unspool::formats
