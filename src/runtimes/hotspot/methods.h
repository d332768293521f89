#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>

#include "runtimes/hotspot/classes.h"
#include "runtimes/hotspot/method.h"
#include "runtimes/recent.h"
#include "runtimes/runtime.h"

namespace unspool::runtimes::hotspot {

// Reads methods by the address of their Method, and remembers them. The JVM frees a method when it
// unloads its class, and may put another there. Only the thread that handles records calls it.
class Methods {
 public:
  Methods(const Tables& tables, const Memory& memory, const Classes& classes);

  // Returns the method that was at `address` at `time`, when it was running or inlined in code that
  // was. The result is null if that can't be told.
  MethodPtr find(uint64_t address, uint64_t time);
  // Identifies an interpreted frame, by the low half of its pointer into the method's bytecode.
  CodeFrame identify(uint64_t address, uint32_t bytecode_pointer, uint64_t time);

 private:
  struct Entry {
    MethodPtr method;
    uint64_t holder = 0;    // Its class.
    uint32_t bytecode = 0;  // The low half of its address.
    uint32_t bytecode_size = 0;
    uint64_t ran_at = 0;  // The time of the sample for which it was last read.
    uint64_t read_at = 0;
    uint64_t doubtful_until = 0;  // It may have taken another method's place just before this.

    size_t bytes() const;
  };

  struct Witness {
    uint64_t klass = 0;
    std::string name;
  };

  const Entry* entry_for(uint64_t address, uint64_t time);
  bool may_be_successor(const Entry& entry, bool replaces_known, uint64_t time);
  void count_unloaded_classes();
  bool is_current(const Entry& entry, uint64_t time) const;
  std::optional<Entry> read(uint64_t address) const;

  const Memory& memory_;
  const Classes& classes_;
  int version_;
  uint64_t const_method_;
  uint64_t header_size_, whole_size_, pool_, flags_, code_size_, name_;  // Of a ConstMethod.
  uint64_t holder_, loader_;
  std::optional<uint64_t> unloaded_count_;  // The address of the JVM's count of unloaded classes.

  uint64_t unloaded_;
  uint64_t counted_at_ = 0;
  uint64_t unloaded_at_ = 0;  // When we last saw the count rise.
  Recent<Entry> entries_;
  absl::flat_hash_map<uint64_t, Witness> witnesses_;  // A class of each class loader that has run.
};

}  // namespace unspool::runtimes::hotspot
