#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace unspool::formats {

using Cells = std::vector<std::string>;

Cells joined(Cells first, const Cells& second);

// Aligned columns of text: numbers on the right of theirs, then words on the left.
class TextTable {
 public:
  // Takes the headings.
  TextTable(const Cells& numbers, const Cells& words) : number_columns_(numbers.size()) {
    add(numbers, words);
  }

  void add(const Cells& numbers, const Cells& words) { rows_.push_back(joined(numbers, words)); }

  // A column with nothing under its heading is left out. The first column of words holds names,
  // which are shortened if lines would be longer than `width`; zero is no limit.
  std::string text(size_t width = 0) const;

 private:
  std::vector<size_t> column_widths() const;

  std::vector<Cells> rows_;
  size_t number_columns_;
};

// The line that ends a table with only `shown` of its `count` rows; empty if it has all.
std::string rows_left_out(size_t count, size_t shown);

}  // namespace unspool::formats
