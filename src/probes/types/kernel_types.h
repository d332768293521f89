#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probes/types/place.h"

struct btf;

namespace unspool::probes {

// Reads the types and prototypes of the running kernel and its modules from BTF, on the caller's
// thread. Nothing is read until it is needed, and a kernel without BTF simply has no types. The
// parameters of a prototype come without places.
class KernelTypes {
 public:
  KernelTypes() = default;
  KernelTypes(const KernelTypes&) = delete;
  KernelTypes& operator=(const KernelTypes&) = delete;

  // Returns none if BTF has no function of this name, or has several.
  std::optional<Signature> function(const std::string& module, const std::string& name);
  std::optional<Signature> raw_tracepoint(const std::string& module, const std::string& name);

  // The type that C spells "const struct stat *" or "pid_t"; null if it is unknown.
  const Type* spelled(std::string_view spelling);
  const Type* array_of(const Type* element, uint64_t count);
  const Type* keep(Type type) { return &types_.emplace_back(std::move(type)); }

 private:
  struct Unit {
    std::shared_ptr<btf> data;
    // Type IDs by kind and name. Zero stands for a function name that is ambiguous.
    absl::flat_hash_map<std::pair<unsigned, std::string_view>, uint32_t> ids;
    absl::flat_hash_map<uint32_t, const Type*> types;
  };

  Unit& unit(const std::string& module);
  static uint32_t find(const Unit& unit, unsigned kind, std::string_view name);
  const Type* type(Unit& unit, uint32_t id);
  Type convert(Unit& unit, uint32_t id);
  Signature prototype(Unit& unit, uint32_t id);

  std::map<std::string, Unit> units_;  // By module; the kernel itself has the empty name.
  std::deque<Type> types_;
};

}  // namespace unspool::probes
