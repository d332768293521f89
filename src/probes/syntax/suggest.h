#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace unspool::probes {

// Collects the few names that are nearest to a name that was not found, for an error message. It is
// used on the caller's thread.
class Suggestions {
 public:
  explicit Suggestions(std::string_view wanted);

  void consider(std::string_view name);

  // Returns "did you mean a, b or c?", or `otherwise` if no name was near.
  std::string text_or(std::string_view otherwise) const;

 private:
  std::string wanted_;
  std::set<std::pair<size_t, std::string>> nearest_;
};

}  // namespace unspool::probes
