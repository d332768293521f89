#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace unspool::probes {

// Collects the few names that are nearest to one that was not found.
class Suggestions {
 public:
  explicit Suggestions(std::string_view wanted);

  void consider(std::string_view name);

  // "did you mean a, b or c?", or `otherwise` if nothing was near.
  std::string text_or(std::string_view otherwise) const;

 private:
  std::string wanted_;
  std::set<std::pair<size_t, std::string>> nearest_;
};

}  // namespace unspool::probes
