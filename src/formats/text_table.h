#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace unspool::formats {

// Aligned columns of text: numbers on the right of theirs, then words on the left.
class TextTable {
 public:
  TextTable(std::vector<std::string> headings, size_t number_columns)
      : rows_{std::move(headings)}, number_columns_(number_columns) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }

  // A column with nothing under its heading is left out.
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  size_t number_columns_;
};

}  // namespace unspool::formats
