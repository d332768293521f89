#include "runtimes/dotnet/method_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace unspool::runtimes::dotnet {
namespace {

// Columns of the tables of methods, of types and of nesting.
constexpr size_t kMethodName = 3;
constexpr size_t kTypeName = 1;
constexpr size_t kNamespace = 2;
constexpr size_t kFirstMethod = 5;
constexpr size_t kNestedType = 0;
constexpr size_t kEnclosingType = 1;

// Returns the last row whose cell is at most `value`, or zero.
uint32_t search(std::span<const uint32_t> column, uint32_t value) {
  return static_cast<uint32_t>(std::ranges::upper_bound(column, value) - column.begin());
}

}  // namespace

MethodNames::MethodNames(Metadata metadata)
    : metadata_(std::move(metadata)), nested_types_(metadata_.column(Table::nesting, kNestedType)) {
  // Only tools that edit an assembly in place leave its methods out of order.
  if (metadata_.rows(Table::method_pointer) == 0)
    first_methods_ = metadata_.column(Table::type, kFirstMethod);
}

std::string MethodNames::of(uint32_t method_row) const {
  constexpr int kDeepestNesting = 16;
  const auto text = [&](Table table, uint32_t row, size_t column) {
    return metadata_.string(metadata_.cell(table, row, column));
  };
  std::string name = text(Table::method, method_row, kMethodName);
  uint32_t type = search(first_methods_, method_row);
  if (name.empty() || type == 0) return {};
  for (int depth = 0; depth < kDeepestNesting; ++depth) {
    name = fmt::format("{}{}{}", text(Table::type, type, kTypeName), depth == 0 ? '.' : '+', name);
    const uint32_t nesting = search(nested_types_, type);
    if (nesting == 0 || nested_types_[nesting - 1] != type) break;
    type = metadata_.cell(Table::nesting, nesting, kEnclosingType);
  }
  const std::string space = text(Table::type, type, kNamespace);
  return space.empty() ? name : fmt::format("{}.{}", space, name);
}

}  // namespace unspool::runtimes::dotnet
