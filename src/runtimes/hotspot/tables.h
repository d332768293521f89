#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "elf/file.h"
#include "runtimes/memory.h"

namespace unspool::runtimes::hotspot {

// The error for a JVM that we can't read. `what` goes after "its JVM".
Error unknown_jvm(std::string_view what);

// The tables in which HotSpot describes its own data structures for debuggers. Versions differ in
// which fields they have, so a name may have alternatives:
// "nmethod::_method|CompiledMethod::_method".
class Tables {
 public:
  // `bias` is how far the process has moved `library`. Throws if the tables can't be read, as they
  // can't before the library's constructors have run.
  Tables(const elf::File& library, uint64_t bias, const Memory& memory);

  // Returns the offset of a field, the address of a static one, or the size of a type.
  std::optional<uint64_t> find(std::string_view names) const;
  // The same, but it throws if the JVM has none of the names or the value does not fit.
  template <class Number = uint64_t>
  Number get(std::string_view names) const {
    const std::optional<uint64_t> value = find(names);
    if (value && std::in_range<Number>(*value)) return static_cast<Number>(*value);
    throw unknown_jvm(fmt::format("lacks {}", names.substr(0, names.find('|'))));
  }

  // Returns one of the JVM's -XX:+ options, which is false if the JVM has no such option.
  bool is_on(std::string_view option) const;
  // The version of Java, such as 8 or 21.
  int version() const;

 private:
  const Memory& memory_;
  absl::flat_hash_map<std::string, uint64_t> values_;
  absl::flat_hash_map<std::string, uint64_t> options_;  // The address of each one's value.
};

}  // namespace unspool::runtimes::hotspot
