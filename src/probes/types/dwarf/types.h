#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>

#include "probes/types/dwarf/reader.h"
#include "probes/types/type.h"

namespace unspool::probes::dwarf {

// Converts the DWARF type entries of one object into Types, each once, and owns the results. It is
// called on the caller's thread.
class Types {
 public:
  explicit Types(const Reader& reader) : reader_(reader) {}
  Types(const Types&) = delete;
  Types& operator=(const Types&) = delete;

  // Returns the type of `owner`, such as a variable or member, or void if it has none.
  const Type* type_of(const Die& owner);
  const Type* keep(Type type) { return &types_.emplace_back(std::move(type)); }
  // Makes the typedef `name` stand for the type `real`.
  void substitute(const Die& name, const Die& real);
  // Finds the Go type whose run-time descriptor DWARF places at `descriptor`.
  std::optional<Die> with_go_descriptor(uint64_t descriptor);

 private:
  const Type* get(const Die& die);
  Type convert(const Die& die);
  Type array(const Die& die);
  Type enumeration(const Die& die);
  Type record(const Die& die);
  Type declared_record(const Die& die);
  void add_variants(const Die& part, Type& type);
  void index_definitions(const Die& scope, const std::string& prefix, int depth);

  const Reader& reader_;
  std::deque<Type> types_;
  absl::flat_hash_map<const void*, const Type*> converted_;
  int depth_ = 0;
  // Definitions of records, by qualified name. An entry is none if units disagree about the size.
  absl::flat_hash_map<std::string, std::optional<Die>> definitions_;
  bool indexed_ = false;
  absl::flat_hash_map<uint64_t, Die> go_types_;
};

bool is_go(const Die& unit);
bool is_rust(const Die& unit);

}  // namespace unspool::probes::dwarf
