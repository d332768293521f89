#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "runtimes/cpython/layout.h"
#include "runtimes/runtime.h"
#include "runtimes/snapshot.h"

namespace unspool::runtimes::cpython {

// The types that we look into. A subclass counts as its base.
enum class Type : uint8_t {
  other,
  task,
  future,
  coroutine,  // Or a generator, of either kind: they are all laid out alike.
  wrapper,    // Its first field is a coroutine.
  function,
  method,
  partial,
  builtin,  // A function written in C, with the object that it is bound to.
  waker,    // Python 3.9 has this in place of such a function, for a task to be woken by.
  set,
  dict,
};

// What is remembered of a process's types and functions from one snapshot to the next.
struct KnownObjects {
  absl::flat_hash_map<uint64_t, Type> types;
  absl::flat_hash_map<uint64_t, CodePtr> functions;  // By a hash of what identifies their code.
  // The same by address, which is quicker. Its owner clears it often, as addresses are reused.
  absl::flat_hash_map<uint64_t, CodePtr> recent_functions;
};

// Reads Python's objects from one snapshot of a running process. An object is its address. Any may
// have been freed, so every count is bounded, and what makes no sense gives zero or nothing.
class Objects {
 public:
  Objects(const Version& version, Memory memory, KnownObjects& known)
      : version_(version), at_(version.tasks), memory_(memory), known_(known) {}

  const Version& version() const { return version_; }
  Snapshot& memory() { return memory_; }

  Type type_of(uint64_t object);
  // Returns false if the object has been freed, as far as its count of references can tell.
  bool is_referenced(uint64_t object);
  // Returns one of the words that follow an object's header.
  uint64_t field(uint64_t object, uint64_t index = 0) {
    return memory_.pointer(object + at_.first_field + (8 * index));
  }
  std::string text_of(uint64_t string);
  // Returns null unless `code` is a code object.
  CodePtr function_of(uint64_t code);

  std::vector<uint64_t> tuple_items(uint64_t tuple);
  std::vector<uint64_t> list_items(uint64_t list);
  std::vector<uint64_t> set_items(uint64_t set);
  std::vector<uint64_t> dict_values(uint64_t dict);
  // Returns zero if the dictionary has no such key.
  uint64_t find_in_dict(uint64_t dict, std::string_view key);
  // Returns the values of the attributes of an instance of a class that was written in Python.
  std::vector<uint64_t> attributes_of(uint64_t instance);
  // Returns zero if such an instance has no such attribute.
  uint64_t attribute(uint64_t instance, std::string_view name);

 private:
  struct Entries {
    uint64_t first_key = 0;
    uint64_t stride = 0;
    uint64_t count = 0;
  };

  struct Table {
    Entries entries;
    uint64_t first_value = 0;
    uint64_t value_stride = 0;
  };

  CodePtr read_function(uint64_t code);
  Entries entries_of(uint64_t keys);
  Table table_of_dict(uint64_t dict);
  Table table_of_instance(uint64_t instance);
  uint64_t find_in(const Table& table, std::string_view key);
  std::vector<uint64_t> words(uint64_t first, uint64_t count, uint64_t stride = 8);

  const Version& version_;
  const TaskLayout& at_;
  Snapshot memory_;
  KnownObjects& known_;
};

}  // namespace unspool::runtimes::cpython
