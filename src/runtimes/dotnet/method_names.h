#pragma once

#include "runtimes/dotnet/metadata.h"

namespace unspool::runtimes::dotnet {

// Names the methods of one assembly.
class MethodNames {
 public:
  explicit MethodNames(Metadata metadata);

  // Returns a name such as "Shop.Cart+Line.Total", or an empty one.
  std::string of(uint32_t method_row) const;

 private:
  Metadata metadata_;
  // These columns are sorted, and are kept to be searched.
  std::vector<uint32_t> first_methods_;  // Of each type.
  std::vector<uint32_t> nested_types_;
};

}  // namespace unspool::runtimes::dotnet
