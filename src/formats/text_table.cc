#include "formats/text_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.h"
#include "formats/wording.h"

namespace unspool::formats {
namespace {

constexpr size_t kGap = 2;
// A longer cell pushes the rest of its own row aside, rather than every row.
constexpr size_t kWidestColumn = 56;
// In less room a name says too little, and a line had better wrap.
constexpr size_t kLeastName = 24;

// The spaces before a name show its depth in a tree.
std::string shortened_cell(std::string_view cell, size_t room) {
  const size_t indent = std::min(cell.find_first_not_of(' '), cell.size());
  const size_t left = std::max(kLeastName, room - std::min(room, indent));
  return std::string(indent, ' ') + shortened(cell.substr(indent), left);
}

}  // namespace

Cells joined(Cells first, const Cells& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<size_t> TextTable::column_widths() const {
  std::vector<size_t> widths(rows_.front().size());
  for (size_t column = 0; column < widths.size(); ++column) {
    for (size_t row = 1; row < rows_.size(); ++row) {
      const size_t size = rows_[row][column].size();
      if (size == 0) continue;
      widths[column] =
          std::max({widths[column], rows_.front()[column].size(), std::min(size, kWidestColumn)});
    }
  }
  return widths;
}

std::string TextTable::text(size_t width) const {
  std::vector<size_t> widths = column_widths();
  const size_t names = number_columns_;
  size_t room = SIZE_MAX;
  if (width != 0) {
    size_t others = 0;
    for (size_t column = 0; column < widths.size(); ++column) {
      if (column != names && widths[column] != 0) others += widths[column] + kGap;
    }
    room = std::max(kLeastName, width - std::min(width, others));
    for (const auto& row : rows_) {
      if (widths[names] != 0) widths[names] = std::max(widths[names], row[names].size());
    }
    widths[names] = std::min(widths[names], room);
  }
  std::string text;
  for (const auto& row : rows_) {
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string cell = column == names ? shortened_cell(row[column], room) : row[column];
      text += column < number_columns_ ? fmt::format("{:>{}}", cell, widths[column])
                                       : fmt::format("{:<{}}", cell, widths[column]);
      text.append(kGap, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string rows_left_out(size_t count, size_t shown) {
  if (count <= shown) return "";
  return fmt::format("... and {} more; -n 0 shows all\n", format_count(count - shown));
}

}  // namespace unspool::formats
